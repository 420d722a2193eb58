// Giving a request's values to an intent's slots, by their types and neighbours, when no pattern says where they are.

import { readCues } from "../index/intent.js";
import { lookUp, range, sortedBy, stopOf } from "../python.js";
import { WORD } from "../text/shapes.js";
import { GRAMMAR, SKIPPABLE } from "../text/utterance.js";
import { withTypos } from "./alignment.js";
import {
  isAnnounced,
  isEvident,
  isGuess,
  mayBeText,
  opensWithQuote,
  slotsOf,
  textLimit,
  typedFillings,
} from "./values.js";

/**
 * @import { Cues, Intent } from "../index/intent.js"
 * @import { Reading } from "./alignment.js"
 * @import { Request } from "./request.js"
 * @import { Filling } from "./values.js"
 * @typedef {{filling: Filling, worth: number, trust: number}} Option
 * @typedef {{fillings: Filling[], slots: Map<string, string>, guessed: string[], trust: number}} Assignment
 */

const BEAM = 16;
const WORTH = { evident: 6, pronoun: 2, bare: 1, text: 1 };
const [CUE_BEFORE, CUE_AFTER, IN_ORDER, AGAINST_DIRECTION] = [2, 1, 0.5, -3];
const [NARROW, PATH_FOR_A_WORD] = [1, -4];
const [TRUST_IN_A_GUESS, TRUST_WITHOUT_CUE, TRUST_IN_ANOTHER_TYPE] = [0.92, 0.85, 0.75];
const NO_CUES = readCues([]);

/** @type {(request: Request, intent: Intent) => Assignment} */
export const assign = (request, intent) => {
  const scorer = new Scorer(request, intent);
  let beam = [{ worth: 0, chosen: /** @type {Option[]} */ ([]) }];
  for (const [name, { required }] of intent.slots) {
    const options = sortedBy(scorer.options(name), (option) => -option.worth).slice(0, BEAM);
    if (!options.length) continue;
    const extended = beam.flatMap(({ worth, chosen }) =>
      options
        .filter((option) => !chosen.some((other) => overlap(option.filling, other.filling)))
        .map((option) => {
          const follows = chosen.every((other) => other.filling.start < option.filling.start);
          return { worth: worth + option.worth + IN_ORDER * Number(follows), chosen: [...chosen, option] };
        }),
    );
    const without = beam.map(({ worth, chosen }) => ({ worth: worth - Number(required), chosen }));
    beam = sortedBy([...without, ...extended], (entry) => -entry.worth).slice(0, BEAM);
  }
  const [{ chosen }] = beam;
  const fillings = chosen.map((option) => option.filling);
  const guesses = chosen.filter(
    ({ trust, filling }) => trust <= TRUST_IN_A_GUESS || isGuess(request.utterance, filling),
  );
  return {
    fillings,
    slots: slotsOf(request, intent, fillings),
    guessed: guesses.map((option) => option.filling.slot),
    trust: chosen.reduce((trust, option) => trust * option.trust, 1),
  };
};

/** @type {(reading: Reading) => Option} */
const phrased = ({ literals, fillings: [filling] }) => ({
  filling,
  worth: WORTH[filling.basis] + CUE_BEFORE * literals.length + (filling.end - filling.start) / 100,
  trust: isEvident(filling) ? 1 : TRUST_IN_A_GUESS,
});

/** @param {Filling} filling */
const extentOf = ({ phrase, start, end }) => (phrase ? { start: phrase[0], end: stopOf(phrase) } : { start, end });
/** @type {(one: Filling, other: Filling) => boolean} */
const overlap = (one, other) => extentOf(one).start < extentOf(other).end && extentOf(other).start < extentOf(one).end;

class Scorer {
  #request;
  #intent;
  #cues;
  #phrased;

  /**
   * @param {Request} request
   * @param {Intent} intent
   */
  constructor(request, intent) {
    const { utterance } = request;
    this.#request = request;
    this.#intent = intent;
    this.#cues = utterance.stems.map((stem, at) =>
      ["to", "from", "in"].includes(utterance.direction(at)) ? `→${utterance.direction(at)}` : stem,
    );
    const hasPhrases = [...intent.slots.values()].some((slot) => slot.phrases.length);
    this.#phrased = hasPhrases
      ? request
          .shared(withTypos)
          .phrases(intent)
          .map((move) => phrased(move.reading))
      : [];
  }

  /** @param {string} slot */
  options(slot) {
    const [request, intent, { phrases, types }] = [this.#request, this.#intent, lookUp(this.#intent.slots, slot)];
    const options = this.#phrased.filter((option) => option.filling.slot === slot);
    if (phrases.length && !intent.wording.cues.has(slot)) return options;
    const cues = intent.wording.cues.get(slot) ?? NO_CUES;
    for (const name of types.slice(1).filter((each) => request.dataset.types.has(each))) {
      for (const filling of [...typedFillings(request, intent, slot, name)].filter(isEvident)) {
        options.push({ filling, worth: (this.#option(filling, cues)?.worth ?? 0) + NARROW, trust: 1 });
      }
    }
    const texts = request.dataset.slotType(intent, slot).free ? this.#texts(slot, cues) : [];
    for (const filling of [...typedFillings(request, intent, slot), ...texts]) {
      const [option, doubt] = [this.#option(filling, cues), isEvident(filling) ? cues.narrow ** 3 : cues.narrow];
      if (option) options.push({ ...option, trust: option.trust * (1 - (1 - TRUST_IN_ANOTHER_TYPE) * doubt) });
    }
    return options;
  }

  /**
   * @param {Filling} filling
   * @param {Cues} cues
   * @returns {Option | null}
   */
  #option(filling, cues) {
    const [{ utterance, dataset, tokens }, { slot, start, end, basis }] = [this.#request, filling];
    const [before, direction, announced] = [
      this.#neighbour(start - 1, -1),
      this.#direction(start),
      isAnnounced(utterance, start),
    ];
    const [isCued, isDirected] = [cues.before.has(before) || announced, cues.before.has(direction)];
    const against = Boolean(direction && cues.before.size && !announced && !isDirected);
    const isMisplaced =
      dataset.slotType(this.#intent, slot).family === "word" && /^(?:\.?\/|~)/.test(tokens[start].text);
    const worth =
      WORTH[basis] +
      CUE_BEFORE * Number(isCued || isDirected) +
      CUE_AFTER * Number(cues.after.has(this.#neighbour(end, 1))) +
      AGAINST_DIRECTION * Number(against) +
      PATH_FOR_A_WORD * Number(isMisplaced);

    if (basis !== "bare") {
      const trust = basis === "text" ? TRUST_WITHOUT_CUE : against ? TRUST_IN_A_GUESS : 1;
      return { filling, worth: worth + (end - start) / 100, trust };
    }
    const [{ required }, isNew] = [lookUp(this.#intent.slots, slot), !dataset.vocabulary.knows(tokens[start].key)];
    if (!announced && (cues.strict.has(before) || (cues.strict.size && !isCued))) return null;
    if (announced || (isCued && !this.#intent.wording.stems.has(utterance.stems[start]))) {
      return announced || required || isDirected
        ? { filling, worth: worth + Number(isNew), trust: TRUST_IN_A_GUESS }
        : null;
    }
    return isNew && required && !against ? { filling, worth, trust: TRUST_WITHOUT_CUE } : null;
  }

  /**
   * Free text runs from a word that comes before it in some pattern, to one that follows it or to the end.
   * @param {string} slot
   * @param {Cues} cues
   * @returns {Filling[]}
   */
  #texts(slot, { before, after, strict }) {
    const [{ utterance }, cues] = [this.#request, this.#cues];
    const limit = textLimit(utterance);
    const starts = range(1, cues.length + 1).filter((at) => before.has(cues[at - 1]) || isAnnounced(utterance, at));
    const ends = range(0, cues.length).filter((at) => after.has(cues[at]) || utterance.shapes[at] !== WORD);
    return starts.slice(0, BEAM).flatMap((start) => {
      const isLastCue = !before.has(this.#neighbour(start, 1)) && !strict.has(cues[start - 1]);
      if (start >= limit || !isLastCue || opensWithQuote(utterance, start)) return [];
      return [...ends.slice(0, BEAM).filter((end) => start < end && end < limit), limit]
        .filter((end) => !utterance.roles.slice(start, end).every((roles) => roles & GRAMMAR))
        .filter((end) => mayBeText(this.#request, this.#intent, slot, start, end))
        .map((end) => ({ slot, start, end, value: "", basis: "text" }));
    });
  }

  /**
   * @param {number} from
   * @param {number} step
   */
  #neighbour(from, step) {
    let position = from;
    while (this.#request.utterance.roles[position] & SKIPPABLE) position += step;
    return this.#cues[position] ?? "";
  }

  /** The preposition that governs a value, even across a noun. @param {number} start */
  #direction(start) {
    const { roles, stems } = this.#request.utterance;
    for (let position = start - 1, nouns = 0; position >= Math.max(start - 4, 0); position--) {
      const cue = this.#cues[position];
      if (cue.startsWith("→")) return nouns && cue === "→from" ? "" : cue;
      if (!(roles[position] & SKIPPABLE) && (++nouns > 1 || !this.#intent.wording.keywords.has(stems[position]))) break;
    }
    return "";
  }
}
