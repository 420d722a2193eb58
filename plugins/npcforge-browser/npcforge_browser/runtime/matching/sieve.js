// Ruling a pattern out before it is laid over a request, by following only its earliest way through.

import { lookUp } from "../python.js";

/**
 * @import { Intent } from "../index/intent.js"
 * @import { Gap, Node } from "../index/pattern_table.js"
 * @import { Request } from "./request.js"
 */

export class Sieve {
  #request;
  #positions;
  #never;

  /**
   * @param {Request} request
   * @param {Map<string, number[]>} positions The tokens that can be read as each word.
   */
  constructor(request, positions) {
    this.#request = request;
    this.#positions = positions;
    this.#never = request.tokens.length + 1;
  }

  /**
   * @param {Intent} intent
   * @param {Node} pattern
   */
  passes(intent, pattern) {
    return this.#earliestEnd(pattern, 0, intent) < this.#never;
  }

  /**
   * @param {Node} node
   * @param {number} start
   * @param {Intent} intent
   * @returns {number}
   */
  #earliestEnd(node, start, intent) {
    const { budget } = this.#request.utterance;
    switch (node.kind) {
      case "words":
        return node.keys.reduce(
          (earliest, word) =>
            Math.min(earliest, (this.#positions.get(word)?.find((at) => at >= start) ?? earliest) + 1),
          this.#never,
        );
      case "gap":
        return this.#gap(node, start, intent);
      case "maybe":
        return start;
      case "rule":
        return this.#earliestEnd(lookUp(this.#request.dataset.rules, node.name), start, intent);
      case "series":
        budget.spend();
        return node.parts.reduce(
          (at, part, number) => (number && at === this.#never ? at : this.#earliestEnd(part, at, intent)),
          start,
        );
      default: {
        budget.spend(node.parts.length);
        const ends = node.parts.map((part) => this.#earliestEnd(part, start, intent));
        return ends.reduce((one, other) => (node.kind === "choice" ? Math.min : Math.max)(one, other));
      }
    }
  }

  /**
   * @param {Gap} gap
   * @param {number} start
   * @param {Intent} intent
   */
  #gap({ slot, type, strict }, start, intent) {
    const { dataset, utterance, situation } = this.#request;
    const kind = dataset.slotType(intent, slot, type);
    if (kind.free && !strict) return start + 1;
    const values = this.#request.valuesOf(kind);
    utterance.budget.spend(values.length + utterance.pronouns.length);
    const pronouns = situation.referents.length || lookUp(intent.slots, slot).required ? utterance.pronouns : [];
    const possible = [...values.filter(({ evident }) => evident || !strict), ...pronouns];
    return possible.reduce(
      (earliest, each) => (each.start < start ? earliest : Math.min(earliest, each.end)),
      this.#never,
    );
  }
}
