// Finding the request in a message that also gives its background.

import { lacksAValue } from "../index/intent.js";
import { Request } from "../matching/request.js";
import { isEvident, typedFillings } from "../matching/values.js";
import { maxBy, range, round, stopOf } from "../python.js";
import { clausesOf, forgoesAChange, isAStatement, muses, pausesBefore, subjectOf } from "../text/clauses.js";
import { Role } from "../text/language.js";
import { WORD } from "../text/shapes.js";
import { NEVER_A_VALUE, Utterance } from "../text/utterance.js";
import { shortOfSure } from "./understanding.js";

/**
 * @import { Candidate, Situation } from "../matching/request.js"
 * @import { Filling } from "../matching/values.js"
 * @import { Phrase } from "../text/utterance.js"
 * @import { Mind, Verdict } from "./understanding.js"
 * @typedef {number[]} Clause The positions of its tokens.
 */

const MOST_CLAUSES = 5;
const [PER_CLAUSE, OF_A_STATEMENT, LACKING] = [0.04, 0.9, 0.9];
const LONGEST_PREAMBLE = 3;

/**
 * Answer some of the clauses. The match is never sure, and lists the other clauses as unexplained.
 * @type {(mind: Mind, whole: Utterance, situation: Situation) => Verdict | null}
 */
export const withoutBackground = (mind, whole, situation) => {
  const clauses = clausesOf(whole);
  if (clauses.length < 2 || clauses.length > MOST_CLAUSES || muses(whole)) return null;
  const readings = [];
  for (const { before, own, after } of possibleRequests(whole, clauses)) {
    const isOnlySaid = own.every((clause) => isAStatement(whole, clause));
    for (const { text, remarks } of wordings(
      whole,
      range(own[0][0], stopOf(own.flat())),
      before,
      mind.dataset.openers,
    )) {
      const { reason, picks } = mind.understand(new Utterance(text, whole.language, whole.budget), situation);
      if (reason === "blocked" && own.length === 1 && !isOnlySaid && !before.length) return null;
      if (reason || !mind.intent(picks[0]).hasTools) continue;
      const [intent, others] = [mind.intent(picks[0]), [...remarks, ...after]];
      if (intent.risk !== "read" && (isOnlySaid || others.some(([start]) => forgoesAChange(whole, start)))) continue;
      const pick = withValuesFrom(others, picks[0], new Request(whole, mind.dataset, situation));
      const merit = pick.confidence * (isOnlySaid ? OF_A_STATEMENT : 1) - PER_CLAUSE * others.length;
      readings.push({ merit: merit * (lacksAValue(intent, pick.slots) ? LACKING : 1), first: before.length, pick });
    }
  }
  const best = maxBy(readings, ({ merit, first }) => [merit, first]);
  if (!best || best.merit < mind.config.threshold) return null;
  const confidence = round(Math.min(best.merit, shortOfSure(mind.config)), 4);
  return { reason: null, picks: [{ ...best.pick, status: "probabilistic match", confidence }] };
};

/**
 * What follows a request must be a statement, or it may be a condition.
 * @param {Utterance} whole
 * @param {Clause[]} clauses
 */
function possibleRequests(whole, clauses) {
  const warns = (/** @type {Clause} */ clause) => {
    const isAboutOneself = whole.language.isClauseWord("subjects", whole.tokens[clause[0]].key);
    const marked = Role.QUALIFIERS | (isAboutOneself ? 0 : Role.PROHIBITIONS);
    return clause.some((at) => whole.roles[at] & marked && !(whole.roles[at] & Role.COMPLAINTS));
  };
  const mayFollow = (/** @type {Clause} */ clause) =>
    forgoesAChange(whole, clause[0]) || (isAStatement(whole, clause) && !warns(clause));
  const cuts = clauses.flatMap((_, first) =>
    range(first + 1, clauses.length + 1).map((stop) => ({
      before: clauses.slice(0, first),
      own: clauses.slice(first, stop),
      after: clauses.slice(stop),
    })),
  );
  return cuts.filter(
    ({ before, own, after }) => own.length < clauses.length && !before.some(warns) && after.every(mayFollow),
  );
}

/**
 * The request with what its pronoun stands for in its place, and the clauses before it that are then left over.
 * @type {(whole: Utterance, request: Clause, before: Clause[], openers: Set<string>) => {text: string, remarks: Clause[]}[]}
 */
const wordings = (whole, request, before, openers) => {
  const { tokens, text } = whole;
  const isWords = (/** @type {Clause} */ clause) => whole.isOnlyWords(clause[0], stopOf(clause));
  const isARemark = (/** @type {Clause} */ clause) =>
    (clause.length <= LONGEST_PREAMBLE && isWords(clause) && !openers.has(whole.stems[clause[0]])) ||
    isAStatement(whole, clause);
  const pronoun = whole
    .longest(Role.PRONOUNS)
    .find((each) => request.indexOf(each.start) > 0 && standsAlone(whole, each));
  const unchanged = { text: sourceOf(whole, request), remarks: before };
  if (!pronoun) return before.every(isARemark) ? [unchanged] : [];

  const head = text.slice(tokens[request[0]].start, tokens[pronoun.start].start);
  const tail = text.slice(tokens[pronoun.end - 1].end, tokens[stopOf(request) - 1].end);
  const meaning = (/** @type {Clause} */ antecedent) => head + sourceOf(whole, antecedent) + tail;
  // "big files in /tmp, list them"
  const named =
    before.length === 1 && !isAStatement(whole, before[0]) ? [{ text: meaning(before[0]), remarks: [] }] : [];
  if (!before.every(isARemark)) return named;
  const replaced = antecedents(whole, before, pronoun).map((each) => ({ text: meaning(each), remarks: before }));
  return [...named, ...replaced, ...(before.every(isWords) ? [unchanged] : [])];
};

/** @type {(whole: Utterance, clause: Clause) => string} */
const sourceOf = (whole, clause) => whole.source(clause[0], stopOf(clause));

/** Unlike the "this" of "this week". @type {(whole: Utterance, pronoun: Phrase) => boolean} */
const standsAlone = (whole, { start, end }) => {
  const takesANoun = end < whole.tokens.length && !(whole.roles[end] & NEVER_A_VALUE);
  return !takesANoun || whole.language.isClauseWord("objects", whole.key(start, end));
};

/**
 * The one value in the remarks, alone and with its noun ("port 80"), or else the subject of the first.
 * @type {(whole: Utterance, remarks: Clause[], pronoun: Phrase) => Clause[]}
 */
const antecedents = (whole, remarks, pronoun) => {
  const { shapes, roles, language } = whole;
  const values = remarks.flat().filter((at) => shapes[at] !== WORD);
  let found = remarks.slice(0, 1).map((clause) => subjectOf(whole, clause));
  if (values.length === 1) {
    const [at] = values;
    found = [[at], ...found.filter((each) => each.includes(at)), ...(at && !roles[at - 1] ? [[at - 1, at]] : [])];
    // "them" may be the ".tmp files", but it is not "notes.txt".
    if (language.isClauseWord("plurals", whole.key(pronoun.start, pronoun.end)) && shapes[at] !== "glob") {
      found = roles[at + 1] || pausesBefore(whole, at + 1) ? [] : [[at, at + 1]];
    }
  }
  const distinct = new Map(found.map((each) => [String(each), each]));
  return [...distinct.values()].filter((each) => each.some((at) => !(roles[at] & NEVER_A_VALUE)));
};

/**
 * In "port 80 is taken, what is using it", the remark has the value.
 * @type {(others: Clause[], pick: Candidate, request: Request) => Candidate}
 */
const withValuesFrom = (others, pick, request) => {
  const { dataset, utterance: whole, situation } = request;
  const [intent, slots, free] = [dataset.intent(pick.intent), new Map(pick.slots), new Set(others.flat())];
  const isOffered = (/** @type {Filling} */ found) => {
    if (found.basis === "pronoun" || !free.has(found.start)) return false;
    const isASubject = others.some((clause) => clause.slice(0, 2).includes(found.start));
    return isEvident(found) || (isASubject && !dataset.vocabulary.knows(found.value ?? ""));
  };
  for (const [name, slot] of intent.slots) {
    const isWanted = slot.required || dataset.slotType(intent, name).family === "path";
    if (!isWanted || (slots.has(name) && !pick.guessed.includes(name))) continue;
    const possible = [...typedFillings(request, intent, name)].filter(
      (found) => isOffered(found) && (whole.shapes[found.start] !== WORD || slot.required),
    );
    const offered = possible.some(isEvident) ? possible.filter(isEvident) : possible;
    const isOpen = !slots.has(name) || situation.referents.some(({ value }) => value === slots.get(name));
    if (
      offered.length === 1 &&
      isOpen &&
      (slot.required || (offered[0].value?.includes("/") && slot.default !== null))
    ) {
      slots.set(name, offered[0].value ?? "");
      free.delete(offered[0].start);
    }
  }
  return { ...pick, slots, unexplained: [...pick.unexplained, ...others.map((clause) => sourceOf(whole, clause))] };
};
