// Where a slot's value could be in a request, for both patterns and similarity.

import { afterLast, lookUp, lstrip, range, rstrip, size } from "../python.js";
import { pausesBefore } from "../text/clauses.js";
import { SEPARATOR } from "../text/formats.js";
import { Role } from "../text/language.js";
import { WORD } from "../text/shapes.js";
import { GRAMMAR, IGNORABLE } from "../text/utterance.js";
import { referentsOf } from "./referents.js";

/**
 * @import { Intent } from "../index/intent.js"
 * @import { SlotType } from "../text/slot_types.js"
 * @import { Utterance } from "../text/utterance.js"
 * @import { Request } from "./request.js"
 *
 * @typedef {object} Filling
 * @property {string} slot
 * @property {number} start
 * @property {number} end
 * @property {string | null} value Null for a pronoun that has nothing to stand for.
 * @property {"evident" | "bare" | "text" | "pronoun"} basis
 * @property {number[]} [phrase] The positions of the slot's own phrase around it, if one gave it.
 */

const LONGEST_NON_TEXT = 4;
const LONGEST_TERM = 5;
const STEPS_PER_VALUE = 8;

/** @param {Filling} found */
export const positionsOf = ({ start, end }) => range(start, end);
/** @param {Filling} found */
export const isEvident = ({ basis }) => basis === "evident";

/**
 * Every value of the slot's type in the request, and every pronoun that could stand for one.
 * @param {Request} request
 * @param {Intent} intent
 * @param {string} slot
 * @returns {Generator<Filling>}
 */
export function* typedFillings(request, intent, slot, typeName = "") {
  const [{ utterance }, { many, required }] = [request, lookUp(intent.slots, slot)];
  const kind = request.dataset.slotType(intent, slot, typeName);
  const found = request.valuesOf(kind);
  utterance.budget.spend(STEPS_PER_VALUE * found.length);
  /** @type {Filling[]} */
  const singles = found
    .filter(
      ({ start, end, evident }) =>
        evident || !(namesTheSlot(utterance, intent, start, end) || onlyDescribes(utterance, start)),
    )
    .filter(({ start, end }) => !many || !utterance.source(start, end).includes(SEPARATOR))
    .map(({ start, end, value, evident }) => ({ slot, start, end, value, basis: evident ? "evident" : "bare" }));
  if (many) yield* lists(request, singles, kind);
  yield* singles;
  for (const { start, end } of kind.free ? [] : utterance.pronouns) {
    const value = request.shared(referentsOf).meaning(utterance.key(start, end), intent, slot, kind);
    if (value !== null || required) yield { slot, start, end, value, basis: "pronoun" };
  }
}

/**
 * "a.txt, b.txt and c.txt" as one filling. Bare words need more to show that they are a list.
 * @param {Request} request
 * @param {Filling[]} singles
 * @param {SlotType} kind
 */
function* lists({ utterance, dataset }, singles, kind) {
  const longest = new Map(singles.map((found) => [found.start, found]));

  /** @param {Filling} last */
  function follows(last) {
    const hasConjunction = ["and", "or"].includes(utterance.direction(last.end));
    const found = longest.get(last.end + Number(hasConjunction));
    if (!found || [found, last].every(isEvident)) return found;
    if ([found, last].some(isEvident) && kind.family === "path" && !hasConjunction) return undefined;
    const isAVerb = utterance.language.isClauseWord("deeds", utterance.key(found.start, found.end));
    const hasAnObject = found.end < utterance.tokens.length && dataset.openers.has(utterance.stems[found.start]);
    if (found.basis === "bare" && (isAVerb || (hasAnObject && !endsAnItem(utterance, found.end)))) return undefined;
    if (hasConjunction || utterance.text[utterance.tokens[last.end - 1].end] === ",") return found;
    const areNames = ![last, found].some((each) => dataset.vocabulary.knows(utterance.key(each.start, each.end)));
    return areNames && kind.family !== "path" ? found : undefined;
  }

  for (let whole of singles) {
    for (let found = follows(whole); found; found = follows(found)) {
      utterance.budget.spend(STEPS_PER_VALUE);
      const basis = isEvident(found) ? whole.basis : "bare";
      whole = { ...whole, end: found.end, value: whole.value + SEPARATOR + found.value, basis };
      yield whole;
    }
  }
}

/** @type {(utterance: Utterance, position: number) => boolean} */
const endsAnItem = (utterance, position) =>
  pausesBefore(utterance, position) || ["and", "or", "to", "in"].includes(utterance.direction(position));

/**
 * In "delete the file", "file" says what is to be deleted and is not its name.
 * @type {(utterance: Utterance, intent: Intent, start: number, end: number) => boolean}
 */
const namesTheSlot = (utterance, intent, start, end) => {
  const content = range(start, end).filter((at) => !(utterance.roles[at] & GRAMMAR));
  const areKeywords = content.every((at) => intent.wording.keywords.has(utterance.stems[at]));
  return content.length > 0 && areKeywords && !isAnnounced(utterance, start);
};

/** @type {(utterance: Utterance, start: number) => boolean} */
export const isAnnounced = (utterance, start) => utterance.direction(start - 1) === "name";

/** Neither "a joke" nor "the first one" gives a name. @type {(utterance: Utterance, start: number) => boolean} */
const onlyDescribes = (utterance, start) => {
  const { language, tokens } = utterance;
  if (start === tokens.length - 1) return utterance.direction(start - 1) === "one";
  return language.ordinals.has(tokens[start].key) && language.choiceWords.has(tokens[start + 1].key);
};

/**
 * The positions of words that only say what a value is, as "folder" does in "the backup folder".
 * @type {(utterance: Utterance, intent: Intent, fillings: Filling[]) => number[]}
 */
export const typeNouns = ({ language, tokens }, intent, fillings) =>
  fillings.flatMap(({ slot, start, end }) => {
    const nouns = language.pathNouns.get(lookUp(intent.slots, slot).types[0]) ?? [];
    return [start - 1, end].filter((position) => nouns.includes(tokens[position]?.key));
  });

/** @type {(utterance: Utterance, found: Filling) => boolean} */
export const isGuess = (utterance, found) => {
  if (!isEvident(found) || found.start === found.end) return !isEvident(found);
  if (utterance.isOnlyWords(found.start, found.end)) return true;
  const { quoted, text, end } = utterance.tokens[found.end - 1];
  return !quoted && text.includes("/") && !afterLast(text, "/").includes(".") && utterance.text[end] === "?";
};

/** @type {(request: Request, intent: Intent, slot: string, start: number, end: number) => boolean} */
export const mayBeText = ({ utterance, dataset }, intent, slot, start, end) => {
  const { types, required } = lookUp(intent.slots, slot);
  if (dataset.slotType(intent, slot).short && !mayBeTerm(utterance, start, end)) return false;
  if (types.includes("command") && utterance.roles[start] & GRAMMAR) return false;
  if (end - start > LONGEST_NON_TEXT) return true;
  const isNoise = utterance.roles.slice(start, end).every((roles) => roles & IGNORABLE);
  return !(isNoise && !required) && !namesTheSlot(utterance, intent, start, end);
};

/** @type {(utterance: Utterance, start: number, end: number) => boolean} */
const mayBeTerm = (utterance, start, end) => {
  if (end - start > LONGEST_TERM) return false;
  const [{ roles, shapes, tokens }, inner] = [utterance, range(start + 1, end)];
  if (!inner.length) return size(tokens[start].key) === 1 || !(roles[start] & Role.STOP_WORDS);
  if (inner.some((at) => pausesBefore(utterance, at))) return false;
  const hasAPlace = inner.some((at) => utterance.direction(at - 1) && shapes[at] !== WORD);
  return !(hasAPlace || (roles[start] | roles[end - 1]) & GRAMMAR);
};

/**
 * Whether text from `start` on is only a quoted value, which the quote in `the "guider" drifts` is not.
 * @type {(utterance: Utterance, start: number) => boolean}
 */
export const opensWithQuote = (utterance, start) => {
  const { tokens, roles } = utterance;
  const near = range(start, Math.min(start + LONGEST_NON_TEXT, tokens.length));
  const at = near.find((each) => !(roles[each] & GRAMMAR)) ?? start;
  if (!tokens[at].quoted) return false;
  const hasAnArticle = at > start && roles[at - 1] & Role.STOP_WORDS && !isAnnounced(utterance, at);
  const goesOn = utterance.shapes[at + 1] === WORD && !pausesBefore(utterance, at + 1);
  return !(hasAnArticle && goesOn && !roles[at + 1] && !utterance.direction(at + 1));
};

/** Free text takes every word but a closing ", please". @param {Utterance} utterance */
export function textLimit(utterance) {
  const [last, { length }] = [utterance.longest(Role.FILLERS).at(-1), utterance.tokens];
  return last?.start && last.end === length && utterance.gapBefore(last.start).includes(",") ? last.start : length;
}

/** The slots that have a value. @type {(request: Request, intent: Intent, fillings: Filling[]) => Map<string, string>} */
export const slotsOf = ({ utterance, dataset }, intent, fillings) => {
  const slots = new Map();
  for (const { slot, start, end, value, basis } of fillings) {
    if (basis !== "text") slots.set(slot, value);
    else
      slots.set(
        slot,
        dataset.slotType(intent, slot).short ? utterance.source(start, end) : textValue(utterance, start, end),
      );
  }
  return new Map([...slots].filter(([, value]) => value !== null));
};

/**
 * Dictated text keeps the mark that ends it, and the brackets around its words.
 * @type {(utterance: Utterance, start: number, end: number) => string}
 */
export const textValue = (utterance, start, end) => {
  const [{ tokens, text }, following] = [utterance, utterance.gapBefore(end)];
  const words = (text[tokens[start].start - 1] === "(" ? "(" : "") + utterance.source(start, end);
  if (end === tokens.length) return words + rstrip(following, "?？,; \t\r\n");
  return words + following.slice(0, following.length - lstrip(following, ".!?)。！").length);
};
