// The template matcher: patterns, and the `structure` templates that are written as patterns.

import { canDoWith } from "../index/intent.js";
import { compare, maxBy, round, size, sortedBy, stopOf, sum } from "../python.js";
import { Role } from "../text/language.js";
import { WORD } from "../text/shapes.js";
import { fold } from "../text/tokens.js";
import { GRAMMAR, IGNORABLE } from "../text/utterance.js";
import { CONTENT, withoutTypos, withTypos } from "./alignment.js";
import { objections } from "./objections.js";
import { candidateOf, capped, holdBackUsurpers, standing } from "./request.js";
import { resemblanceOf } from "./resemblance.js";
import { isAnnounced, isEvident, isGuess, positionsOf, slotsOf, typeNouns } from "./values.js";

/**
 * @import { Intent } from "../index/intent.js"
 * @import { Utterance } from "../text/utterance.js"
 * @import { Reading } from "./alignment.js"
 * @import { Candidate, Request } from "./request.js"
 * @import { Filling } from "./values.js"
 * @typedef {{candidate: Candidate, intent: Intent, merits: number[], patternOrder: number, fillings: Filling[]}} Fit
 */

const WEAKEST = 0.25;
const FEW = 4;
const CLEARLY_A_COUNTER_EXAMPLE = 0.6;
const OUTRANKED = 0.85;
const UNRESOLVED = 0.1;
const PER_LEADING_WORD = 0.1;

/** @param {Fit} fit */
const precedence = (fit) => [standing(fit.candidate), ...fit.merits];
/** @param {Fit} fit */
const order = (fit) => [...precedence(fit).map((part) => -part), fit.intent.order, fit.patternOrder];
/** @type {(one: Fit, other: Fit) => boolean} */
const areLevel = (one, other) => compare(precedence(one), precedence(other)) === 0;
/** @param {Fit} fit */
export const isComplete = ({ candidate }) => !candidate.unexplained.length && !candidate.objections.length;

/** Only fits of equal precedence keep their confidence, so only they can be a near-tie. @param {Request} request */
export function matchTemplates(request) {
  const found = bestFits(request);
  const held = holdBackUsurpers(found.map((fit) => fit.candidate));
  const fits = sortedBy(
    found.map((fit, at) => ({ ...fit, candidate: held[at] })),
    order,
  );
  return fits.map((fit) =>
    areLevel(fit, fits[0]) ? fit.candidate : capped(fit.candidate, standing(fits[0].candidate) * OUTRANKED),
  );
}

/**
 * The best fit of each intent that has one, best first. `only` is an intent that is known to be meant.
 * @type {(request: Request, only?: Intent) => Fit[]}
 */
export const bestFits = (request, only) => {
  if (!request.dataset.patternOwners.length) return [];
  const fits = fitsOf(request, only, false);
  if ((fits.length && standing(fits[0].candidate) === 1) || !request.corrections.flat().length) return fits;
  return bestPerIntent([...fits, ...fitsOf(request, only, true)]);
};

/** @type {(request: Request, only: Intent | undefined, allowsTypos: boolean) => Fit[]} */
const fitsOf = (request, only, allowsTypos) => {
  const { patterns, patternOwners: owners, intents } = request.dataset;
  const aligner = request.shared(allowsTypos ? withTypos : withoutTypos);
  const possible = patterns.possible(aligner.words.keys()).filter((number) => !only || owners[number] === only.number);

  /** @param {number} number */
  const attempt = (number) => {
    const intent = intents[owners[number]];
    const reading = (only || request.allows(intent)) && aligner.bestReading(intent, patterns.nodes[number]);
    return (reading && fitOf(request, intent, patterns.order[number], reading, aligner.weights)) || [];
  };
  /** @param {Fit[]} fits */
  const ranked = (fits) => bestPerIntent(only ? fits : uncontradicted(request, fits));

  // If a pattern spells out every known word, only an intent that has them all can rival it.
  const known = possible.length > FEW && !request.wanted && !allowsTypos ? knownWords(request) : new Map();
  const speakers = [...known.values()];
  const fluent = new Set(
    possible.filter((number) => known.size && speakers.every((own) => own.includes(owners[number]))),
  );
  const fits = [...fluent].flatMap(attempt);
  const best = ranked(fits);
  if (
    best.length &&
    standing(best[0].candidate) === 1 &&
    !best[0].fillings.flatMap(positionsOf).some((at) => known.has(at))
  )
    return best;
  return ranked([...fits, ...possible.filter((number) => !fluent.has(number)).flatMap(attempt)]);
};

/** The position of each word of substance that some pattern's intent has, with those intents. @param {Request} request */
function knownWords({ utterance, tokens, dataset }) {
  /** @type {Map<number, number[]>} */
  const known = new Map();
  for (const at of utterance.without(GRAMMAR)) {
    const speakers = dataset.speakers.get(tokens[at].key);
    if (speakers?.length && utterance.shapes[at] === WORD) known.set(at, speakers);
  }
  return known;
}

/** @type {(request: Request, fits: Fit[]) => Fit[]} */
const uncontradicted = (request, fits) => {
  const top = maxBy(fits, precedence);
  const leaders = fits.filter((fit) => top && areLevel(fit, top));
  if (leaders.every((fit) => isComplete(fit) && standing(fit.candidate) === 1 && !echoesACounterExample(request, fit)))
    return fits;
  return fits.filter(
    ({ intent, fillings }) =>
      !(
        intent.counter_examples.length &&
        request.shared(resemblanceOf).contradicts(intent, fillings, CLEARLY_A_COUNTER_EXAMPLE)
      ),
  );
};

/** Of two that are level in every way, the later wins. @param {Fit[]} fits */
function bestPerIntent(fits) {
  const worstFirst = sortedBy(fits, (fit) => order(fit).map((part) => -part));
  return sortedBy(new Map(worstFirst.map((fit) => [fit.intent, fit])).values(), order);
}

/** @type {(request: Request, intent: Intent, patternOrder: number, reading: Reading, weights: number[]) => Fit | null} */
const fitOf = (request, intent, patternOrder, { gain: [, literal, evident], literals, fillings }, weights) => {
  const [{ utterance, tokens }, { roles, language }] = [request, request.utterance];
  if (
    !canDoWith(
      intent,
      fillings.map((found) => found.slot),
    )
  )
    return null;
  const inValues = fillings.flatMap(positionsOf);
  const used = [...inValues, ...literals.map((each) => each.position), ...typeNouns(utterance, intent, fillings)];
  const asks = utterance.opening(Role.ENQUIRIES);
  if (
    asks.length &&
    inValues.includes(stopOf(asks)) &&
    Math.min(...used) === stopOf(asks) &&
    intent.risk !== "destroy"
  ) {
    used.push(...asks);
  }
  const left = [...weights.keys()].filter((at) => weights[at] && !used.includes(at));
  const typos = literals.filter(
    ({ position, word }) => word !== tokens[position].key && word !== fold(language.possessor(tokens[position].text)),
  );

  const values = fillings.filter((found) => found.start < found.end);
  const earned = Math.max(literal + sum(values.map((found) => CONTENT / (isEvident(found) ? 1 : 2))), 1);
  const isUnresolved = fillings.some((found) => found.value === null);
  const flaws = sum(typos.map(({ word }) => CONTENT / 2 / size(word))) + UNRESOLVED * earned * Number(isUnresolved);
  const [reversed, lead] = [reversals(request, intent, fillings, left), utterance.opening(Role.FUNCTION_WORDS)];
  /** @param {number} at */
  const cost = (at) =>
    lead.length > 1 && lead.includes(at) ? PER_LEADING_WORD : reversed.includes(at) ? CONTENT : weights[at];
  /** @param {Set<number>} excused */
  const confidenceWithout = (excused) =>
    round((earned - flaws) / (earned + sum(left.filter((at) => !excused.has(at)).map(cost))), 4);
  const confidence = confidenceWithout(new Set());
  if (confidence < WEAKEST) return null;

  const texts = fillings.filter((found) => found.basis === "text").flatMap(positionsOf);
  const unexplained = left.filter((at) => !(roles[at] & Role.ENQUIRIES && intent.risk === "read"));
  const candidate = candidateOf(intent.id, confidence, {
    status: "template match",
    slots: slotsOf(request, intent, fillings),
    guessed: fillings.filter((found) => isGuess(utterance, found)).map((found) => found.slot),
    corrections: new Map(typos.map(({ position, word }) => [tokens[position].text, word])),
    unexplained: utterance.runs([...unexplained, ...texts.filter((at) => roles[at] & Role.QUALIFIERS)]),
    objections: objections(request, intent, {
      left,
      fillings,
      typos: typos.map((typo) => typo.position),
      confidenceWithout,
    }),
    yields: fillings.some((found) => hasKnownWords(request, found, weights)),
  });
  const merits = [literal, evident, Boolean(intent.parent), intent.overlay, intent.strictness, intent.wins_ties].map(
    Number,
  );
  return { candidate, intent, merits, patternOrder, fillings };
};

/**
 * A "to" or "from" that the pattern passed over, where it may say which of two values is which.
 * @type {(request: Request, intent: Intent, fillings: Filling[], left: number[]) => number[]}
 */
const reversals = ({ utterance, dataset }, intent, fillings, left) => {
  const before = fillings.map((found) => found.start - 1);
  const passedOver = before.filter((at) => left.includes(at) && ["to", "from"].includes(utterance.direction(at)));
  const families = passedOver.length
    ? [...intent.slots.keys()].map((name) => dataset.slotType(intent, name).family)
    : [];
  return new Set(families).size < families.length ? passedOver : [];
};

/** Whether it has just the words of one, or took one of them for a value. @type {(request: Request, fit: Fit) => boolean} */
const echoesACounterExample = ({ utterance, dataset }, { intent, fillings }) => {
  const guessed = fillings
    .filter((found) => !isEvident(found))
    .flatMap(positionsOf)
    .map((at) => utterance.stems[at]);
  return intent.counter_examples.map(dataset.utterance).some((contrary) => {
    const [own, said] = [stemsOf(contrary, IGNORABLE), stemsOf(utterance, IGNORABLE)];
    const isTheSame = own.size === said.size && [...own].every((stem) => said.has(stem));
    return isTheSame || [...stemsOf(contrary, GRAMMAR)].some((stem) => guessed.includes(stem));
  });
};

/** @type {(utterance: Utterance, without: number) => Set<string>} */
const stemsOf = (utterance, without) => new Set(utterance.without(without).map((at) => utterance.stems[at]));

/** @type {(request: Request, found: Filling, weights: number[]) => boolean} */
const hasKnownWords = ({ utterance, tokens, dataset: { vocabulary } }, found, weights) => {
  if (!["bare", "text"].includes(found.basis) || isAnnounced(utterance, found.start)) return false;
  const content = positionsOf(found).filter((at) => weights[at] === CONTENT);
  const positions = content.length ? content : positionsOf(found);
  const words = positions
    .slice(0, 16)
    .filter((at) => utterance.shapes[at] === WORD)
    .map((at) => tokens[at].key);
  return (
    2 * words.filter((word) => vocabulary.knows(word) || vocabulary.corrections(word).length).length >= positions.length
  );
};
