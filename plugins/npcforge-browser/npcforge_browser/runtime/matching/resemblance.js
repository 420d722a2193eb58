// Similarity that knows slots. A first search finds the intents that a request resembles. For each that has slots, the
// values are then lifted out of the request, and what remains is scored again.

import { ALWAYS_NEGATES, canDoWith, ENQUIRES, placeholder } from "../index/intent.js";
import { areEqual } from "../json.js";
import { meets } from "../ndf/conditions.js";
import { endsWithAny, lookUp, maxBy, range, round, setDefault, sortedBy, toMap } from "../python.js";
import { Role } from "../text/language.js";
import { wordsOf } from "../text/tokens.js";
import { GRAMMAR, IGNORABLE, RESTRICTING, SKIPPABLE } from "../text/utterance.js";
import { assign } from "./assignment.js";
import { objections } from "./objections.js";
import { makeQuery } from "./query.js";
import { candidateOf, capped, TIE_RATIO } from "./request.js";
import { rank } from "./scoring.js";
import { isEvident, positionsOf, typeNouns } from "./values.js";

/**
 * @import { Intent } from "../index/intent.js"
 * @import { Assignment } from "./assignment.js"
 * @import { Query } from "./query.js"
 * @import { Candidate, Request } from "./request.js"
 * @import { Ranking, Scored } from "./scoring.js"
 * @import { Filling } from "./values.js"
 * @typedef {Map<number, string>} Lifted What stands for each token of a value: a placeholder, then nothing.
 */

const [ALWAYS_RESCORED, RESCORED] = [2, 8];
const WORTH_RESCORING = 0.5;
const WORTH_EXAMINING = 0.6;
const [STEPS_PER_RANKING, STEPS_PER_WORD] = [100, 12];
const ROUNDING = 1e-4;
const UNNEGATED = 0.65;
const FOLLOW_UP_ADVANTAGE = 0.1;
const BEHIND_A_FOLLOW_UP = 0.9;
/** The families that a token's shape suggests, likeliest first. */
const FAMILIES = toMap({
  path: ["path"],
  glob: ["path"],
  quoted: ["text", "path"],
  number: ["number"],
  quantity: ["size", "duration"],
  url: ["url"],
  host: ["host", "url"],
  ip: ["host"],
  email: ["email"],
});

/** @param {Request} request */
export const resemblanceOf = (request) => new Resemblance(request);
/** @param {Request} request */
export const matchBySimilarity = (request) => request.shared(resemblanceOf).candidates();

class Resemblance {
  #request;
  #dataset;
  #conditionsMet;
  #tokenWords;
  /** Politeness that no example has would count as words that the NPC does not know. */
  #noise;
  /** @type {Map<Intent, Assignment>} */
  #assignments = new Map();
  /** @type {Map<string, Query>} */
  #queries = new Map();
  /** @type {Map<string, Ranking>} */
  #rankings = new Map();

  /** @param {Request} request */
  constructor(request) {
    const { utterance, dataset, situation, tokens } = request;
    this.#request = request;
    this.#dataset = dataset;
    this.#conditionsMet = dataset.conditions.map((when) => when !== null && meets(when, situation.facts));
    this.#tokenWords = tokens.map((token) => wordsOf(token.key));
    const unheard = utterance
      .longest(IGNORABLE)
      .filter(({ start, end }) => !dataset.spoken.has(utterance.key(start, end)));
    const noise = unheard.flatMap(({ start, end }) => range(start, end));
    this.#noise = new Set(noise.length < tokens.length ? noise : []);
  }

  /** @returns {Candidate[]} */
  candidates() {
    const [dataset, { context }] = [this.#dataset, this.#request.situation];
    const open = (context && dataset.followUps.get(context)) || [];
    const among = open.filter((number) => this.#request.allows(dataset.intents[number]));
    let found = this.#search([]);
    if (among.length) {
      const followUps = this.#search(among);
      const [best, rival] = [followUps, found].map((side) => Math.max(0, ...side.map((each) => each.confidence)));
      const leads = best >= Math.max(dataset.config.threshold, rival - FOLLOW_UP_ADVANTAGE);
      found = [
        ...followUps,
        ...found.map((each) => (leads ? capped(each, round(best * BEHIND_A_FOLLOW_UP, 4)) : each)),
      ];
    }
    return sortedBy(found, (each) => [-each.confidence, dataset.intent(each.intent).order]);
  }

  /**
   * Whether the request is nearer to one of the intent's counter-examples than to any of its examples.
   * @param {Intent} intent
   * @param {Filling[]} fillings
   */
  contradicts(intent, fillings, floor = 0) {
    const words = intent.counter_examples.length
      ? this.#words(this.#placeholders(intent, fillings.filter(isEvident)))
      : [];
    if (!words.length) return false;
    const [{ vectors }, query, [contrast]] = [
      this.#dataset,
      this.#query(words),
      lookUp(this.#dataset.contrasts, intent.id),
    ];
    /** @param {number} number */
    const nearestIn = (number) =>
      vectors.products(vectors.examplesOf(number), query).reduce((most, each) => Math.max(most, each), 0);
    const contrary = nearestIn(contrast) + ROUNDING;
    if (contrary < floor || contrary < nearestIn(intent.number)) return false;
    const nearest = maxBy(this.#rank(words, [intent.number, contrast])?.best ?? [], (scored) => scored.closeness);
    return nearest !== undefined && nearest.number !== intent.number && nearest.closeness >= floor;
  }

  /** Only an intent that could be the answer is examined. The rest are mere suggestions. @param {number[]} among */
  #search(among) {
    const [
      { utterance, wanted },
      {
        intents,
        config: { threshold },
      },
    ] = [this.#request, this.#dataset];
    /** @type {Map<number, Candidate | null>} */
    const examined = new Map();
    const suggested = new Map();
    const mayBeQualified = utterance.roles.some((roles) => roles & RESTRICTING) || !utterance.isOnlyWords();
    let floor = threshold * (mayBeQualified ? WORTH_EXAMINING : TIE_RATIO);
    for (const lifted of this.#firstReadings()) {
      const ranking = this.#rank(this.#words(lifted), among);
      if (!ranking) continue;
      for (const [place, scored] of ranking.best.entries()) {
        const { number, score, confidence } = scored;
        const isNear =
          intents[number].slots.size && place < RESCORED && score >= WORTH_RESCORING * ranking.best[0].score;
        const couldRise = isNear && (place < ALWAYS_RESCORED || this.#request.evoked.has(number));
        if (!(wanted || couldRise || confidence >= floor)) {
          suggested.set(number, Math.min(confidence, threshold * TIE_RATIO));
        } else if (!examined.has(number)) {
          const candidate = this.#candidate(ranking.query, scored, lifted, among);
          examined.set(number, candidate);
          floor = Math.max(floor, TIE_RATIO * (candidate?.confidence ?? 0));
        }
      }
    }
    const found = [...examined.values()].filter((each) => each !== null);
    if (found.some((each) => each.confidence >= threshold) && !found.some((each) => each.objections.length))
      return found;
    const others = [...suggested].filter(([number]) => !examined.has(number));
    return [...found, ...others.map(([number, confidence]) => candidateOf(intents[number].id, confidence))];
  }

  /** The request with a placeholder for whatever looks like a value, and as it is. @returns {Lifted[]} */
  #firstReadings() {
    const [{ takesValues, vocabulary }, lifted] = [this.#dataset, new Map()];
    for (const [position, shape] of takesValues ? this.#request.utterance.shapes.entries() : []) {
      const word = FAMILIES.get(shape)
        ?.map(placeholder)
        .find((each) => vocabulary.senses(each).length);
      if (word) lifted.set(position, word);
    }
    return lifted.size ? [lifted, new Map()] : [lifted];
  }

  /**
   * @param {Query} query
   * @param {Scored} first
   * @param {Lifted} lifted
   * @param {number[]} among
   */
  #candidate(query, first, lifted, among) {
    const [request, { utterance }, intent] = [this.#request, this.#request, this.#dataset.intents[first.number]];
    const { fillings, slots, guessed, trust } = setDefault(this.#assignments, intent, () => assign(request, intent));
    if (!canDoWith(intent, [...slots.keys()])) return null;
    const own = this.#placeholders(intent, fillings);

    /** @param {Set<number>} [without] */
    const rescored = (without) => {
      const again = this.#rank(this.#words(own, without), among);
      const scored = again?.best.find((each) => each.number === intent.number);
      return again && scored && { query: again.query, confidence: scored.confidence };
    };
    const scored = areEqual(own, lifted) ? { query, confidence: first.confidence } : rescored();
    if (!scored || this.contradicts(intent, fillings)) return null;
    const { left, typos } = this.#account(intent, scored.query, own, fillings);
    // Values alone ask for nothing, and a vague word beside them, as in "the blue one", is too little to destroy by.
    const idle = intent.risk === "destroy" ? GRAMMAR | Role.VAGUE_WORDS : GRAMMAR;
    if (own.size && utterance.without(idle).every((at) => own.has(at) || left.includes(at))) return null;

    /** @param {Set<number>} positions */
    const confidenceWithout = (positions) => {
      const { threshold } = this.#dataset.config;
      const couldRise = positions.size && scored.confidence * trust < threshold && threshold <= trust;
      return (couldRise ? (rescored(positions)?.confidence ?? 0) : scored.confidence) * trust;
    };
    /** @param {number} at */
    const matters = (at) =>
      !(utterance.roles[at] & GRAMMAR) || (intent.risk !== "read" && utterance.roles[at] & Role.ENQUIRIES);
    return candidateOf(intent.id, round(scored.confidence * trust * this.#affirmation(intent, left), 4), {
      slots,
      guessed,
      corrections: new Map([...typos].map(([position, word]) => [request.tokens[position].text, word])),
      unexplained: utterance.runs(left.filter(matters)),
      objections: objections(request, intent, {
        left,
        fillings,
        typos: [...typos.keys()],
        confidenceWithout,
        isLoose: true,
      }),
    });
  }

  /**
   * A request that is an intent's example without its "not" asks for the opposite.
   * @param {Intent} intent
   * @param {number[]} left
   */
  #affirmation(intent, left) {
    const { roles } = this.#request.utterance;
    if (!intent.wording.marks.has(ALWAYS_NEGATES) || roles.some((own) => own & RESTRICTING)) return 1;
    return left.every((position) => roles[position] & GRAMMAR) ? UNNEGATED : 1;
  }

  /**
   * The positions of the tokens that the intent has no word for, and of the typos that it relies on.
   * @param {Intent} intent
   * @param {Query} query
   * @param {Lifted} values
   * @param {Filling[]} fillings
   */
  #account(intent, { senses }, values, fillings) {
    const [{ utterance }, { vocabulary, language }, { stems, marks }] = [this.#request, this.#dataset, intent.wording];
    const phrased = fillings.flatMap((found) => found.phrase ?? []);
    const lifted = new Set([...values.keys(), ...phrased, ...typeNouns(utterance, intent, fillings)]);
    const asks = utterance.phrases.some(({ start, end }) => start === 0 && end > 1);
    const past = intent.risk !== "read" && !asks ? language.pastEndings : [];
    const [left, typos] = [/** @type {number[]} */ ([]), /** @type {Map<number, string>} */ (new Map())];
    for (const position of utterance.without(SKIPPABLE).filter((at) => !lifted.has(at))) {
      for (const word of this.#tokenWords[position]) {
        let sense = senses.get(word);
        if (sense && !stems.has(sense.root)) sense = vocabulary.senses(word).find((each) => stems.has(each.root));
        if (!sense || (endsWithAny(word, past) && sense.root !== word && !marks.has(word))) {
          left.push(position);
          break;
        }
        if (sense.corrected) typos.set(position, sense.corrected);
      }
    }
    if (intent.risk !== "read" && !marks.has(ENQUIRES)) left.push(...utterance.opening(Role.ENQUIRIES));
    return { left, typos };
  }

  /**
   * @param {Intent} intent
   * @param {Filling[]} fillings
   */
  #placeholders(intent, fillings) {
    /** @type {Lifted} */
    const lifted = new Map();
    for (const found of fillings) {
      const unshown = !intent.wording.cues.has(found.slot) || found.start === found.end ? found.phrase : undefined;
      for (const position of unshown ?? positionsOf(found)) lifted.set(position, "");
      if (!unshown) lifted.set(found.start, placeholder(this.#dataset.slotType(intent, found.slot).family));
    }
    return lifted;
  }

  /**
   * @param {Lifted} lifted
   * @param {Set<number>} [without]
   */
  #words(lifted, without) {
    return this.#tokenWords.flatMap((own, position) => {
      if (lifted.has(position)) return lifted.get(position) || [];
      return without?.has(position) || this.#noise.has(position) ? [] : own;
    });
  }

  /** @param {string[]} words */
  #query(words) {
    return setDefault(this.#queries, JSON.stringify(words), () => {
      this.#request.utterance.budget.spend(STEPS_PER_WORD * words.length);
      return makeQuery(this.#dataset, words);
    });
  }

  /**
   * @param {string[]} words
   * @param {number[]} among
   */
  #rank(words, among) {
    if (!words.length) return undefined;
    return setDefault(this.#rankings, JSON.stringify([words, among]), () => {
      this.#request.utterance.budget.spend(STEPS_PER_RANKING);
      const limit = Math.max(this.#request.wanted, this.#dataset.config.suggestions, RESCORED);
      return rank(this.#dataset, this.#query(words), { limit, conditionsMet: this.#conditionsMet, among });
    });
  }
}
