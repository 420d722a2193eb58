// Reading a message as the answer to what the NPC has asked.

import { assign } from "../matching/assignment.js";
import { capped, Request, standing } from "../matching/request.js";
import { isEvident, positionsOf, textValue, typedFillings } from "../matching/values.js";
import { isDigits, sortedBy, strip } from "../python.js";
import { Role } from "../text/language.js";
import { numbersAt } from "../text/quantities.js";
import { wordsOf } from "../text/tokens.js";
import { GRAMMAR, RESTRICTING } from "../text/utterance.js";
import { isWordForWord } from "./understanding.js";

/**
 * @import { Candidate, Situation } from "../matching/request.js"
 * @import { Filling } from "../matching/values.js"
 * @import { Utterance } from "../text/utterance.js"
 * @import { Question } from "./state.js"
 * @import { Mind, Verdict } from "./understanding.js"
 * @typedef {{mind: Mind, question: Question, request: Request, ask: () => Verdict}} Answer
 */

const LONGEST_VALUE = 32;
const PARTLY_EXPLAINED = 0.8;
const CANCELLING = Role.CANCELLATIONS | Role.PROHIBITIONS;

/**
 * What the asked-about piece now means, or null if the message is on another subject.
 * @type {(mind: Mind, question: Question, utterance: Utterance, situation: Situation) => Candidate | "cancelled" | null}
 */
export const readAnswer = (mind, question, utterance, situation) => {
  if (!question.options.length || !question.options.every((pick) => mind.holds(pick))) return null;
  /** @type {Verdict | undefined} */
  let verdict;
  const ask = () => {
    verdict ??= mind.understand(utterance, situation);
    return verdict;
  };
  const answer = () => ({ mind, question, request: new Request(utterance, mind.dataset, situation), ask });
  if ((question.slot || question.isTie) && cancels(answer())) return "cancelled";
  return question.slot ? value(answer()) : choice(answer());
};

/** @param {Answer} answer */
function cancels({ mind, question: { options, slot }, request, request: { utterance } }) {
  if (!utterance.roles.some((roles) => roles & CANCELLING)) return false;
  const [intent, others] = [mind.intent(options[0]), utterance.without(GRAMMAR | CANCELLING)];
  if (others.length && !(slot && others.every((at) => intent.wording.stems.has(utterance.stems[at])))) return false;
  // "no" and "stop" may be among the values that the slot lists.
  for (const found of intent.slots.has(slot) ? typedFillings(request, intent, slot) : [])
    if (isEvident(found)) return false;
  return true;
}

/** @param {Verdict} verdict */
const understood = ({ reason, picks }) => (reason ? null : picks[0]);
/** @type {(pick: Candidate | undefined) => Candidate | null} */
const chosen = (pick) => (pick ? { ...pick, status: "context match", confidence: 1 } : null);

/** @param {Answer} answer */
function choice({ mind, question: { options, isTie }, request: { utterance }, ask }) {
  const number = chosenNumber(utterance, options.length);
  if (number) {
    const other = isTie ? null : understood(ask());
    return other && isWordForWord(other) ? null : chosen(options[number - 1]);
  }
  if (!isTie) return null;
  const meant = understood(ask());
  // Resending an option's phrase picks it, with the values of the original request.
  if (meant?.confidence === 1) return chosen(options.find((pick) => pick.intent === meant.intent && !meant.slots.size));
  return described(mind, options, utterance);
}

/** Read "2", "number two", "the second one" or "the last"; 0 if it is none. @type {(utterance: Utterance, options: number) => number} */
const chosenNumber = (utterance, options) => {
  const { language, tokens } = utterance;
  const content = utterance.without(GRAMMAR | Role.PRONOUNS);
  if (content.length > 1 && language.numbers.has(tokens[content[0]].key) && utterance.text.includes(" ")) return 0;
  const naming = content.filter((at) => !language.choiceWords.has(tokens[at].key));
  const positions = naming.length ? naming : content.slice(-1);
  const keys = positions.map((at) => strip(tokens[at].key, "#)"));
  let number = language.ordinals.get(keys.join(" ")) || language.ordinals.get(utterance.key());
  if (number === undefined && keys.length === 1) {
    const digits = numbersAt(utterance, positions[0])[0]?.[1] ?? keys[0];
    number = isDigits(digits) && digits.length < 4 ? Number(digits) : 0;
  }
  if (number === -1) return options;
  return number && number <= options ? number : 0;
};

/**
 * The only option that has all the words of an answer such as "the folder one".
 * @type {(mind: Mind, options: Candidate[], utterance: Utterance) => Candidate | null}
 */
const described = (mind, options, utterance) => {
  const { language, tokens, roles } = utterance;
  if (roles.some((own) => own & RESTRICTING)) return null;
  const keys = utterance
    .without(GRAMMAR)
    .map((at) => tokens[at].key)
    .filter((key) => !language.choiceWords.has(key));
  const said = keys.flatMap(wordsOf).map(language.stem);
  const fitting = options.filter((pick) => {
    const { wording, description } = mind.intent(pick);
    const own = wordsOf(mind.dataset.utterance(description).key()).map(language.stem);
    return said.every((stem) => wording.stems.has(stem) || own.includes(stem));
  });
  return fitting.length === 1 ? fitting[0] : null;
};

/** @param {Answer} answer */
function value({
  mind,
  question: {
    options: [pick],
    slot,
  },
  request,
  request: { utterance, tokens },
  ask,
}) {
  const [intent, content] = [mind.intent(pick), utterance.without(GRAMMAR)];
  if (!intent.slots.has(slot)) return null;
  const asARequest = () => {
    const other = understood(ask());
    return other && standing(other) >= mind.config.sure_threshold ? other : null;
  };

  const fillings = content.length <= LONGEST_VALUE ? [...typedFillings(request, intent, slot)] : [];
  for (const found of sortedBy(fillings, ({ start, end }) => start - end)) {
    const others = content.filter((at) => at < found.start || at >= found.end).map((at) => utterance.stems[at]);
    const isWhole =
      found.value !== null &&
      others.every((stem) => intent.wording.keywords.has(stem)) &&
      !(others.length && understood(ask()));
    // A word such as "help" or "ok" is a name only in quotes.
    if (isWhole && !(found.basis === "bare" && (!content.length || asARequest()))) return filled(pick, [found]);
  }

  if (mind.dataset.slotType(intent, slot).free && tokens.length) {
    // Any text would do, so only a plain request of several words, or for a tool, is a change of subject.
    const other = asARequest();
    if (other && (content.length > 1 || mind.intent(other).hasTools)) return null;
    return filled(pick, [{ slot, start: 0, end: 0, value: textValue(utterance, 0, tokens.length), basis: "text" }]);
  }
  if (ask().reason !== "unknown" && (tokens.length > 1 || understood(ask()))) return null;

  // Several values at once: "a.txt to backup/".
  const open = new Map([...intent.slots].filter(([name]) => !pick.slots.has(name)));
  const evident = assign(request, { ...intent, slots: open }).fillings.filter(isEvident);
  const covered = evident.flatMap(positionsOf);
  const isRestricted = utterance.roles.some((roles) => roles & RESTRICTING);
  return filled(pick, isRestricted ? [] : evident, utterance.runs(content.filter((at) => !covered.includes(at))));
}

/** @type {(pick: Candidate, fillings: Filling[], unexplained?: string[]) => Candidate} */
const filled = (pick, fillings, unexplained = []) => {
  if (!fillings.length) return pick;
  const values = new Map(fillings.flatMap(({ slot, value }) => (value === null ? [] : [[slot, value]])));
  const guessed = [
    ...pick.guessed.filter((name) => !values.has(name)),
    ...fillings.filter((found) => !isEvident(found)).map((found) => found.slot),
  ];
  const whole = { ...pick, slots: new Map([...pick.slots, ...values]), guessed };
  return unexplained.length
    ? { ...capped(whole, PARTLY_EXPLAINED), status: "probabilistic match", unexplained }
    : whole;
};
