// Which of the words that an intent leaves unexplained forbid answering with it.
// Python has further rules, here and in coverage.py, for shell commands alone. An export has none.

import { ENQUIRES, FORBIDS, NEGATES, openingProhibition } from "../index/intent.js";
import { range, sortedBy } from "../python.js";
import { Role } from "../text/language.js";
import { WORD } from "../text/shapes.js";
import { GRAMMAR, IGNORABLE, NEGATING, RESTRICTING, SKIPPABLE } from "../text/utterance.js";

/**
 * @import { Intent } from "../index/intent.js"
 * @import { Utterance } from "../text/utterance.js"
 * @import { Request } from "./request.js"
 * @import { Filling } from "./values.js"
 * @typedef {(utterance: Utterance, intent: Intent, left: Set<number>) => number[]} Rule It gives positions.
 *
 * @typedef {object} Account
 * @property {number[]} left The positions of the tokens that the intent does not explain.
 * @property {number[]} typos
 * @property {Filling[]} fillings
 * @property {(positions: Set<number>) => number} confidenceWithout
 * @property {boolean} [isLoose] Whether it explains words wherever they stand, as similarity does.
 */

const MOST_ANDS = 8;
const OTHER_WAY = new Map([
  ["to", "from"],
  ["from", "to"],
]);

/** @type {(request: Request, intent: Intent, account: Account) => string[]} */
export const objections = (request, intent, account) => {
  const [{ utterance, dataset }, { typos, fillings, isLoose }, left] = [request, account, new Set(account.left)];
  const against = wrongWays(request, intent, fillings, (at) => isLoose || left.has(at));
  if (!left.size && !typos.length && !against.length) return [];
  const [{ roles, tokens, language }, [verb]] = [utterance, utterance.without(GRAMMAR)];
  const rules = account.left.some((at) => roles[at] & RESTRICTING)
    ? [strayValues, negations, qualifiers]
    : [strayValues];
  const additions = new Set(rules.flatMap((rule) => rule(utterance, intent, left)));
  const doubts = [...against, ...opposites(utterance, intent, left), ...looseEnds(utterance, left, fillings)];
  if (intent.hasTools) {
    doubts.push(...anotherRequest(utterance, left));
    if (left.has(verb) && language.isClauseWord("deeds", tokens[verb].key)) doubts.push(verb);
  }
  if (intent.risk !== "read" || intent.assignments.length) doubts.push(...anotherMood(request, intent, left));
  if (intent.risk === "destroy") {
    doubts.push(
      ...account.left.filter((at) => !(roles[at] & GRAMMAR)),
      ...typos.filter((at) => isLoose || at === verb),
    );
  }
  if (!(additions.size || doubts.length) || account.confidenceWithout(additions) < dataset.config.threshold) return [];
  return utterance.runs([...additions, ...doubts]);
};

/** "Don't delete it" forbids. "My card doesn't work" reports. @type {Rule} */
const negations = (utterance, { acts, wording: { marks } }, left) => {
  const [{ roles }, opening] = [utterance, openingProhibition(utterance)];
  const content = utterance.without(GRAMMAR | NEGATING);
  const reversing = [...left].filter((position) => {
    if (!(roles[position] & Role.NEGATIONS) || roles[position] & Role.COMPLAINTS || marks.has(NEGATES)) return false;
    return acts || !left.has(content.find((at) => at >= position) ?? position);
  });
  return !marks.has(FORBIDS) && opening.some((at) => left.has(at)) ? [...opening, ...reversing] : reversing;
};

/** A qualifier comes with what it qualifies. @type {Rule} */
const qualifiers = (utterance, intent, left) =>
  utterance.longest(Role.QUALIFIERS).flatMap(({ start, end, roles }) => {
    const isAStress = end === utterance.tokens.length && !left.has(start - 1);
    const matters = roles & Role.EXCEPTIONS || (intent.acts && !isAStress);
    if (!matters || !range(start, end).some((at) => left.has(at))) return [];
    let stop = (utterance.without(GRAMMAR).find((at) => at >= end) ?? end - 1) + 1;
    while (left.has(stop)) stop++;
    return range(start, stop);
  });

/** An intent about turning something on cannot explain "off". @type {Rule} */
const opposites = (utterance, intent, left) =>
  [...left].filter((position) => {
    const { tokens, language } = utterance;
    const own = language.opposites.get(tokens[position].key)?.filter((word) => intent.wording.marks.has(word));
    return own?.length && !tokens.some(({ key }) => own.includes(key)) && !isAPreposition(utterance, position);
  });

/** @type {(utterance: Utterance, position: number) => boolean} */
const isAPreposition = (utterance, position) => {
  const { roles } = utterance;
  const followsTheVerb = utterance.without(GRAMMAR)[0] === position - 1 && !roles[position - 1];
  const hasAnObject = position + 1 < roles.length && !(roles[position + 1] & (Role.FUNCTION_WORDS | IGNORABLE));
  return Boolean(roles[position] & GRAMMAR) && hasAnObject && !followsTheVerb && position > 0;
};

/** @type {Rule} */
const strayValues = (utterance, intent, left) =>
  (intent.acts ? [...left] : []).filter((at) => {
    const isANumber =
      utterance.language.numbers.has(utterance.tokens[at].key) ||
      ["minus", "half", "fraction"].includes(utterance.direction(at));
    return utterance.shapes[at] !== WORD || (isANumber && !utterance.roles[at]);
  });

/**
 * Nothing is changed for a question, or for another intent's verb.
 * @type {(request: Request, intent: Intent, left: Set<number>) => number[]}
 */
const anotherMood = ({ utterance, tokens, dataset }, intent, left) => {
  const opening = intent.wording.marks.has(ENQUIRES) ? [] : utterance.opening(Role.ENQUIRIES);
  const asking = opening.filter((at) => left.has(at) && !utterance.language.questionWords.has(tokens[at].key));
  const [verb] = utterance.without(GRAMMAR);
  return left.has(verb) && !utterance.roles[verb] && dataset.openers.has(utterance.stems[verb])
    ? [...asking, verb]
    : asking;
};

/** Half of a message must not be done in silence. @type {(utterance: Utterance, left: Set<number>) => number[]} */
const anotherRequest = (utterance, left) => {
  const content = utterance.without(GRAMMAR);
  const ands = range(0, utterance.tokens.length)
    .filter((at) => utterance.direction(at) === "and")
    .slice(0, MOST_ANDS);
  const sides = ands.flatMap((position) => [
    content.filter((at) => at < position),
    content.filter((at) => at > position),
  ]);
  return sides.filter((side) => side.every((at) => left.has(at))).flat();
};

/**
 * In "copy a from b", b is not where the copy goes. A word that is not loose is one that a pattern spells out.
 * @type {(request: Request, intent: Intent, fillings: Filling[], isLoose: (at: number) => boolean) => number[]}
 */
const wrongWays = ({ utterance, dataset }, intent, fillings, isLoose) =>
  sortedBy(fillings, ({ start }) => start).flatMap((found, place, inOrder) => {
    let at = found.start - 1;
    while (at > 0 && utterance.roles[at] & SKIPPABLE) at--;
    const [way, usual] = [utterance.direction(at), intent.wording.cues.get(found.slot)?.before];
    if (!isLoose(at) || !usual?.has(`→${OTHER_WAY.get(way)}`) || usual.has(`→${way}`)) return [];
    const { family } = dataset.slotType(intent, found.slot);
    const earlier = inOrder.slice(0, place).filter(({ end }) => end <= at);
    return earlier.some(({ slot }) => dataset.slotType(intent, slot).family === family) ? range(at, found.end) : [];
  });

/** @type {(utterance: Utterance, left: Set<number>, fillings: Filling[]) => number[]} */
const looseEnds = ({ roles }, left, fillings) =>
  fillings
    .flatMap(({ basis, start, end }) => (basis === "bare" ? [start - 1, end] : []))
    .filter((at) => left.has(at) && !roles[at]);
