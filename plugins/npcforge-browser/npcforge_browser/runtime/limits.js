// How much the engine accepts before it refuses.

export const MESSAGE_CHARACTERS = 10_000;
export const MESSAGE_PIECES = 100;
const MATCHING_STEPS = 300_000;

/** A message is past a limit. The turn answers it with a rejection. */
export class LimitError extends Error {
  name = "LimitError";
}

/** The work that one turn may spend. Each step is counted where Python counts it, so both refuse the same messages. */
export class Budget {
  spent = 0;
  #steps;

  constructor(steps = MATCHING_STEPS) {
    this.#steps = steps;
  }

  spend(steps = 1) {
    this.spent += steps;
    if (this.spent > this.#steps) {
      throw new LimitError("Matching this message takes more than the limit of 300,000 steps.");
    }
  }
}
