// What a matcher is given, and what it gives back.

import { meets } from "../ndf/conditions.js";
import { maxBy, round, setDefault } from "../python.js";

/**
 * @import { Dataset } from "../index/dataset.js"
 * @import { Intent } from "../index/intent.js"
 * @import { Found, SlotType } from "../text/slot_types.js"
 * @import { Utterance } from "../text/utterance.js"
 *
 * @typedef {{slot: string, type: string, family: string, value: string}} Referent A value that "it" may stand for.
 * @typedef {{context: string, facts: Map<string, any>, referents: Referent[]}} Situation
 *
 * @typedef {object} Candidate An intent that a request may mean.
 * @property {Intent["id"]} intent
 * @property {number} confidence
 * @property {string} status
 * @property {Map<string, string>} slots
 * @property {string[]} guessed
 * @property {Map<string, string>} corrections
 * @property {string[]} unexplained
 * @property {string[]} objections
 * @property {boolean} yields Whether a slot took known words, so that a good match of another intent should win.
 * @property {number} layer It is not 0 only in a state that Python saved with knowledge packs.
 */

export const TIE_RATIO = 0.96;
const YIELDING = 0.85;
const STEPS_PER_TOKEN = 6;

/** @type {(intent: string, confidence: number, fields?: Partial<Candidate>) => Candidate} */
export const candidateOf = (intent, confidence, fields) => ({
  intent,
  confidence,
  status: "probabilistic match",
  slots: new Map(),
  guessed: [],
  corrections: new Map(),
  unexplained: [],
  objections: [],
  yields: false,
  layer: 0,
  ...fields,
});

/** The confidence with which it competes. @param {Candidate} candidate */
export const standing = ({ confidence, yields }) => (yields ? confidence * YIELDING : confidence);
/** @type {(candidate: Candidate, ceiling: number) => Candidate} */
export const capped = (candidate, ceiling) => ({ ...candidate, confidence: Math.min(candidate.confidence, ceiling) });

/** @type {(situation: Situation, intent: Intent) => boolean} */
export const allows = ({ context, facts }, { parent, when }) => (!parent || parent === context) && meets(when, facts);

export class Request {
  /** @type {Map<SlotType, (Found & {start: number})[]>} */
  #values = new Map();
  /** @type {Map<unknown, any>} */
  #shared = new Map();

  /**
   * @param {Utterance} utterance
   * @param {Dataset} dataset
   * @param {Situation} situation
   * @param {number} wanted How many candidates `rank` would like; zero in a turn, which needs only the best.
   */
  constructor(utterance, dataset, situation, wanted = 0) {
    this.utterance = utterance;
    this.tokens = utterance.tokens;
    this.dataset = dataset;
    this.situation = situation;
    this.wanted = wanted;
  }

  /** Many slots share a type, so its values are found once. @param {SlotType} kind */
  valuesOf(kind) {
    return setDefault(this.#values, kind, () => {
      this.utterance.budget.spend(STEPS_PER_TOKEN * this.tokens.length);
      return this.tokens.flatMap((_, start) =>
        Array.from(kind.find(this.utterance, start), (found) => ({ ...found, start })),
      );
    });
  }

  /**
   * `make(this)`, made once for all the matchers.
   * @template T
   * @param {(request: Request) => T} make
   * @returns {T}
   */
  shared(make) {
    return setDefault(this.#shared, make, () => make(this));
  }

  /** For each token, the known words that it may be a typo of. @returns {string[][]} */
  get corrections() {
    return this.shared(findCorrections);
  }

  /** The numbers of the intents with a pattern whose needed words are all there. @returns {Set<number>} */
  get evoked() {
    return this.shared(findEvoked);
  }

  /** @param {Intent} intent */
  allows(intent) {
    return allows(this.situation, intent);
  }
}

/** @param {Request} request */
const findCorrections = ({ tokens, utterance, dataset }) =>
  tokens.map(({ key }, at) => (utterance.roles[at] ? [] : dataset.vocabulary.corrections(key)));

/** @param {Request} request */
function findEvoked({ tokens, corrections, dataset }) {
  const words = [...tokens.map((token) => token.key), ...corrections.flat()];
  return new Set(dataset.patterns.possible(words).map((number) => dataset.patternOwners[number]));
}

/** A template yields only to a rival that explains its own words too. @param {Candidate[]} candidates */
export function holdBackUsurpers(candidates) {
  const yielding = maxBy(
    candidates.filter((each) => each.yields),
    (each) => each.confidence,
  );
  if (!yielding || yielding.confidence < 1) return candidates;
  const values = [...yielding.slots.values()];
  return candidates.map((rival) => {
    const isInside = rival.unexplained.every((words) => values.some((value) => value.includes(words)));
    const guesses = rival.guessed.length && (rival.unexplained.length || rival.status === "probabilistic match");
    const isWeaker = rival.objections.length || guesses || !isInside;
    const usurps = rival.intent !== yielding.intent && !rival.yields && isWeaker;
    return usurps ? capped(rival, round(YIELDING * YIELDING, 4)) : rival;
  });
}
