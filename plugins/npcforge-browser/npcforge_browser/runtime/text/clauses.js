// Telling what a sentence asks from what it only says: "the disk is full, what is taking the space".

import { endsWithAny, range, regex, size, stopOf } from "../python.js";
import { Role } from "./language.js";
import { WORD } from "./shapes.js";
import { GRAMMAR, IGNORABLE, NEVER_A_VALUE } from "./utterance.js";

/** @import { Utterance } from "./utterance.js" */

const PAUSE = regex(/[,;:.!?…)]\s|\s\(/);
const DASHES = ["-", "--"];
const LONGEST_MARKER = 3;
const LONGEST_SUBJECT = 4;

/** Cut at punctuation, and before words such as "because". @param {Utterance} utterance */
export function clausesOf(utterance) {
  const clauses = [];
  let start = 0;
  for (const position of range(1, utterance.tokens.length)) {
    const isAnAside = marker(utterance, position, "asides") || forgoesAChange(utterance, position);
    if (pausesBefore(utterance, position) || (position > start + 1 && isAnAside)) {
      clauses.push(range(start, position));
      start = position + Number(DASHES.includes(utterance.tokens[position].key));
    }
  }
  clauses.push(range(start, utterance.tokens.length));
  return clauses.filter((clause) => !clause.every((at) => utterance.roles[at] & IGNORABLE));
}

/** @type {(utterance: Utterance, position: number) => boolean} */
export const pausesBefore = (utterance, position) =>
  DASHES.includes(utterance.tokens[position].key) || PAUSE.test(utterance.gapBefore(position));

/** @type {(utterance: Utterance, clause: number[]) => boolean} */
export const isAStatement = (utterance, clause) => {
  const [first] = clause.filter((at) => !(utterance.roles[at] & Role.NOISE));
  if (marker(utterance, first, "asides")) return true;
  if (utterance.roles[first] & (Role.ENQUIRIES | Role.FILLERS)) return false;
  return marker(utterance, first, "subjects") > 0 || subjectOf(utterance, clause).length > 0;
};

/** The words before a clause's verb. An order has none. @type {(utterance: Utterance, clause: number[]) => number[]} */
export const subjectOf = (utterance, clause) => {
  const { roles, shapes } = utterance;
  const [start] = clause;
  const hasANoun = marker(utterance, start, "determiners") || shapes[start] !== WORD;
  for (const at of clause.slice(1, LONGEST_SUBJECT + 1)) {
    const isNear = hasANoun || at - start < 3;
    const takesNoNoun = at + 1 === stopOf(clause) || roles[at + 1] & GRAMMAR || shapes[at + 1] !== WORD;
    const isAVerb = isPast(utterance, at) && (hasANoun || takesNoNoun || marker(utterance, at, "past_forms"));
    if (roles[at - 1] & NEVER_A_VALUE && at - 1 > start) break;
    if (isNear && (isAVerb || marker(utterance, at, "verbs"))) return range(start, at);
  }
  return [];
};

/** Whether it has words such as "what if", with which one thinks aloud. @param {Utterance} utterance */
export const muses = (utterance) => utterance.tokens.some((_, position) => marker(utterance, position, "musings"));

/** Whether "without unpacking" or "don't delete" begins here. @type {(utterance: Utterance, position: number) => boolean} */
export const forgoesAChange = (utterance, position) => {
  const length = marker(utterance, position, "forgoers");
  const verb = length && utterance.without(IGNORABLE).find((at) => at >= position + length);
  return verb ? utterance.language.changes.has(utterance.stems[verb]) : false;
};

/** The positions of each "and" or "and then" at which one order may end and another begin. @param {Utterance} utterance */
export function seams(utterance) {
  const [content, found] = [utterance.without(GRAMMAR), /** @type {number[][]} */ ([])];
  for (let position = 1; position < utterance.tokens.length; ) {
    const length = marker(utterance, position, "sequencers");
    const following = length && content.find((at) => at >= position + length);
    if (following && content[0] < position && !isPlural(utterance, following)) {
      found.push(range(position, position + length));
    }
    position += length || 1;
  }
  return found;
}

/** @type {(utterance: Utterance, position: number) => boolean} */
const isPlural = ({ tokens, stems, language }, position) =>
  endsWithAny(tokens[position].key, language.pluralEndings) && tokens[position].key !== stems[position];

/** @type {(utterance: Utterance, position: number) => boolean} */
const isPast = (utterance, position) => {
  const { key } = utterance.tokens[position];
  const isRegular = utterance.shapes[position] === WORD && endsWithAny(key, utterance.language.pastEndings);
  const isInflected = isRegular && size(utterance.stems[position]) < size(key) - 1;
  return (isInflected && !utterance.roles[position]) || marker(utterance, position, "past_forms") > 0;
};

/**
 * The length of the longest listed phrase that begins at `position`, or 0.
 * @type {(utterance: Utterance, position: number, kind: string) => number}
 */
const marker = (utterance, position, kind) => {
  const { language, tokens } = utterance;
  if (tokens[position].quoted || !language.clauseOpenings.has(`${kind} ${tokens[position].key}`)) return 0;
  let length = Math.min(LONGEST_MARKER, tokens.length - position);
  while (length && !language.isClauseWord(kind, utterance.key(position, position + length))) length--;
  return length;
};
