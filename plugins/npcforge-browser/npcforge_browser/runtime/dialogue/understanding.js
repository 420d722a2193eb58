// Asking the matchers, and deciding what one piece of a message means.

import { matchExactly } from "../matching/exact.js";
import { allows, capped, holdBackUsurpers, Request, standing, TIE_RATIO } from "../matching/request.js";
import { matchBySimilarity } from "../matching/resemblance.js";
import { matchTemplates } from "../matching/template.js";
import { compare, lookUp, maxBy, setDefault, sortedBy, toMap } from "../python.js";
import { Role } from "../text/language.js";
import { wordsOf } from "../text/tokens.js";
import { GRAMMAR, NEVER_A_VALUE } from "../text/utterance.js";
import { countedIn } from "./sentiment.js";

/**
 * @import { Config, Dataset } from "../index/dataset.js"
 * @import { Intent } from "../index/intent.js"
 * @import { Candidate, Situation } from "../matching/request.js"
 * @import { Utterance } from "../text/utterance.js"
 * @typedef {"unknown" | "ambiguous" | "blocked" | "limit"} Reason
 * @typedef {{reason: Reason | null, picks: Candidate[]}} Verdict With no reason, the first pick answers.
 */

const MATCHERS = toMap({ exact: matchExactly, template: matchTemplates, similarity: matchBySimilarity });
const MOST_TIED = 4;
const NEAR = 0.8;
const WORDS_COMPARED = 64;

/** The parts of an NPC that a turn uses. */
export class Mind {
  #matchers;
  #counts;

  /**
   * @param {Dataset} dataset
   * @param {{matchers: string[], sentiment: string[]}} parts By name, as the config has them.
   */
  constructor(dataset, { matchers, sentiment }) {
    this.dataset = dataset;
    this.config = dataset.config;
    this.#matchers = matchers.map((name) => lookUp(MATCHERS, name));
    this.#counts = sentiment.length > 0;
  }

  /** @param {Candidate} pick */
  intent(pick) {
    return this.dataset.intent(pick.intent);
  }

  /**
   * Whether a pick from an earlier turn can still answer. The NPC may have been exported again since.
   * @param {Candidate} pick
   * @param {Situation} [situation]
   */
  holds(pick, situation) {
    return (
      pick.layer === 0 && this.dataset.byId.has(pick.intent) && (!situation || allows(situation, this.intent(pick)))
    );
  }

  /** @param {Utterance} utterance */
  sentiment(utterance) {
    return countedIn(this.#counts ? utterance : undefined);
  }

  /**
   * @param {Utterance} utterance
   * @param {Situation} situation
   * @returns {Verdict}
   */
  understand(utterance, situation) {
    const { dataset } = this;
    const request = new Request(utterance, dataset, situation);
    const { reason, picks } = decide(
      this.candidates(request).filter((each) => !isRuledOut(each, request)),
      request,
    );
    if (reason === "unknown") return { reason, picks: related(picks, request) };
    if (reason === "blocked") return { reason, picks: [picks[0], ...related(picks.slice(1), request)] };
    return { reason, picks: picks.map((each) => hedged(withPronounNoted(each, utterance), dataset)) };
  }

  /** One for each intent, best first. The matchers are asked until one explains the request. @param {Request} request */
  candidates(request) {
    /** @type {Map<string, Candidate[]>} */
    const byIntent = new Map();
    for (const match of this.#matchers) {
      const found = match(request)
        .filter((each) => request.allows(this.intent(each)))
        .map((each) => capped(each, 1));
      for (const each of found) setDefault(byIntent, each.intent, () => []).push(each);
      if (!request.wanted && found.some((each) => standing(each) >= 1 && !each.objections.length)) break;
    }
    const merged = [...byIntent.values()].map((own) => merge(own, this.config.threshold));
    return sortedBy(holdBackUsurpers(merged), (each) => -standing(each));
  }
}

/** @param {Candidate} candidate */
export const isWordForWord = ({ status }) => status === "exact match" || status === "context match";

/** A counter-example holds word for word. @type {(candidate: Candidate, request: Request) => boolean} */
const isRuledOut = (candidate, { dataset, utterance, tokens }) => {
  if (candidate.confidence < dataset.config.threshold || isWordForWord(candidate)) return false;
  const contrary = dataset.intent(candidate.intent).counter_examples.map(dataset.utterance);
  return contrary.some((each) => each.tokens.length === tokens.length && each.key() === utterance.key());
};

/**
 * The first matcher that is good enough says what the slots are, and the others may add to its confidence.
 * @type {(candidates: Candidate[], threshold: number) => Candidate}
 */
const merge = (candidates, threshold) => {
  const best = maxBy(candidates, standing) ?? candidates[0];
  const first = candidates.find((each) => each.confidence >= threshold) ?? best;
  if (first === best || first.yields || best.objections.length) return first;
  if (!first.objections.length) return { ...first, confidence: best.confidence };
  // Turning the values of "copy a from b" round escapes the objection, but only by a guess.
  const [own, others] = [first, best].map(({ slots }) => JSON.stringify([...slots.values()].sort()));
  const isASwap = own === others && [...first.slots].some(([name, value]) => best.slots.get(name) !== value);
  return isASwap ? first : best;
};

/** Those worth suggesting. @type {(candidates: Candidate[], request: Request) => Candidate[]} */
const related = (candidates, { utterance, tokens, dataset }) => {
  const words = utterance.without(NEVER_A_VALUE).flatMap((at) => wordsOf(tokens[at].key));
  const roots = words
    .slice(0, WORDS_COMPARED)
    .flatMap((word) => dataset.vocabulary.senses(word).map(({ root }) => root));
  const near = NEAR * dataset.config.threshold;
  return candidates.filter(
    (each) => each.confidence >= near || roots.some((root) => dataset.intent(each.intent).wording.stems.has(root)),
  );
};

/** An "it" that fills no slot is a guess all the same. @type {(candidate: Candidate, utterance: Utterance) => Candidate} */
const withPronounNoted = (candidate, utterance) => {
  const pronouns = candidate.slots.size || candidate.guessed.length ? [] : utterance.longest(Role.PRONOUNS);
  const last = pronouns.find(({ end }) => utterance.roles.slice(end).every((roles) => roles & GRAMMAR));
  return last ? { ...candidate, guessed: [utterance.key(last.start, last.end)] } : candidate;
};

/**
 * Resemblance is not enough to destroy something unasked, nor to act around words left unexplained.
 * @type {(candidate: Candidate, dataset: Dataset) => Candidate}
 */
const hedged = (candidate, dataset) => {
  const { risk, acts } = dataset.intent(candidate.intent);
  const isRash =
    candidate.status === "probabilistic match" && (risk === "destroy" || (acts && candidate.unexplained.length));
  return isRash ? capped(candidate, shortOfSure(dataset.config)) : candidate;
};

/** @type {(candidates: Candidate[], request: Request) => Verdict} */
const decide = (candidates, { dataset, situation }) => {
  const best = candidates.find(
    (each) => each.objections.length || each.confidence >= Math.max(dataset.config.threshold, 1e-9),
  );
  if (!best) return { reason: "unknown", picks: candidates };
  if (best.objections.length)
    return { reason: "blocked", picks: [best, ...candidates.filter((each) => each !== best)] };

  // An intent that is meant for this very moment comes first, and two that do the same need no question.
  const intentOf = (/** @type {Candidate} */ each) => dataset.intent(each.intent);
  let tied = candidates.filter((each) => each === best || isTied(best, each));
  tied = foremost(tied, (each) => [Number(Boolean(intentOf(each).parent)), intentOf(each).strictness]);
  if (tied.length > 1 && tied.every((each) => each.guessed.length)) {
    tied = foremost(tied, (each) => -reach(each, intentOf(each), situation));
  }
  const effects = tied.map((each) => JSON.stringify([intentOf(each).effect, ...each.slots]));
  tied = tied.filter((_, at) => effects.indexOf(effects[at]) === at);
  return { reason: tied.length > 1 ? "ambiguous" : null, picks: tied.slice(0, MOST_TIED) };
};

/** @type {(candidates: Candidate[], key: (each: Candidate) => number | number[]) => Candidate[]} */
const foremost = (candidates, key) => {
  const greatest = key(maxBy(candidates, key) ?? candidates[0]);
  return candidates.filter((each) => compare(key(each), greatest) === 0);
};

/** How far back its pronouns reach. @type {(candidate: Candidate, intent: Intent, situation: Situation) => number} */
const reach = ({ guessed, slots }, intent, { referents }) => {
  if (guessed.some((name) => !slots.has(name))) return referents.length;
  const distances = guessed.map((name) => {
    const at = referents.findIndex(({ value }) => value === slots.get(name));
    return at < 0 ? 0 : at + (lookUp(intent.slots, name).types.includes(referents[at].type) ? 0 : 0.5);
  });
  return Math.max(0, ...distances);
};

/** @type {(best: Candidate, other: Candidate) => boolean} */
const isTied = (best, other) =>
  other.status === best.status && !other.objections.length && standing(other) >= TIE_RATIO * standing(best);

/** The highest confidence for a probabilistic match that must not be sure. @param {Config} config */
export const shortOfSure = (config) => Math.max(config.sure_threshold - 0.01, 0);

/** @type {(candidate: Candidate, intent: Intent, config: Config) => boolean} */
export const isSure = (candidate, intent, config) => {
  if (intent.risk === "destroy" && (candidate.corrections.size || candidate.guessed.length)) return false;
  if (candidate.status === "template match") return !candidate.unexplained.length;
  return candidate.status === "probabilistic match"
    ? candidate.confidence >= config.sure_threshold
    : isWordForWord(candidate);
};
