// What a conversation remembers between turns. Outside the runtime it is the same JSON object as in Python.

import { candidateOf } from "../matching/request.js";

/**
 * @import { Candidate, Referent } from "../matching/request.js"
 *
 * @typedef {object} Question The answer settles one piece of `message`, which is then read again.
 * @property {string} message
 * @property {string} piece
 * @property {Map<string, Candidate>} settled The pieces that earlier answers settled.
 * @property {Candidate[]} options The intents offered, or the one whose slot is asked for.
 * @property {string} slot
 * @property {boolean} isTie
 *
 * @typedef {object} State
 * @property {number} turn
 * @property {string} context
 * @property {Record<string, any>} variables
 * @property {Referent[]} referents
 * @property {Question | null} question
 * @property {Record<string, any>} kept What only Python reads, for a save game that goes back there.
 */

const VERSION = 1;
const KEPT = ["recent", "members"];
export const MOST_REFERENTS = 8;

/** Null unsets one. @type {(state: State, variables: Record<string, any>) => State} */
export const withVariables = (state, variables) => {
  const merged = Object.entries({ ...state.variables, ...variables });
  return { ...state, variables: Object.fromEntries(merged.filter(([, value]) => (value ?? null) !== null)) };
};

/** It shares nothing with the state, so a host may change it. @param {State} state */
export function toJson({ turn, context, variables, referents, question, kept }) {
  const asked = question && {
    message: question.message,
    piece: question.piece,
    settled: Object.fromEntries([...question.settled].map(([piece, pick]) => [piece, pickToJson(pick)])),
    options: question.options.map(pickToJson),
    slot: question.slot,
    is_tie: question.isTie,
  };
  return copied({ version: VERSION, turn, context, variables, referents, question: asked, ...kept });
}

/** @type {(value: any) => State} */
export const fromJson = (value) => {
  const isNew = !value || (typeof value === "object" && !Object.keys(value).length);
  if (!isNew && value.version !== undefined && value.version !== VERSION) {
    throw new Error(
      `The state has format version ${value.version}, not ${VERSION}. Export the NPC with a newer NPC-Forge.`,
    );
  }
  try {
    const given = isNew ? { version: VERSION } : copied(value);
    const { version, turn = 0, context = "", variables = {}, referents = [], question } = given;
    if (!version || !Number.isInteger(turn) || variables?.constructor === Array) throw new TypeError();
    return {
      turn,
      context: text(context),
      variables: Object.fromEntries(Object.entries(variables)),
      referents: referents.map(readReferent),
      question: question ? readQuestion(question) : null,
      kept: Object.fromEntries(Object.entries(given).filter(([key]) => KEPT.includes(key))),
    };
  } catch (cause) {
    throw new Error("This is not a conversation state. Pass the `state` of an earlier reply.", { cause });
  }
};

/** @type {(value: any) => any} */
export const copied = (value) => JSON.parse(JSON.stringify(value));

/** @param {unknown} value */
function text(value) {
  if (typeof value !== "string") throw new TypeError();
  return value;
}

/** @param {Record<string, unknown>} value */
const texts = (value) => new Map(Object.entries(value).map(([key, each]) => [key, text(each)]));

/** @type {(value: any) => Referent} */
const readReferent = ({ slot, type, family, value }) => ({
  slot: text(slot),
  type: text(type),
  family: text(family),
  value: text(value),
});

/** @type {(value: any) => Question} */
const readQuestion = (value) => ({
  message: text(value.message),
  piece: text(value.piece),
  settled: new Map(Object.entries(value.settled).map(([piece, pick]) => [piece, readPick(pick)])),
  options: value.options.map(readPick),
  slot: text(value.slot),
  isTie: value.is_tie === true,
});

/** @type {(value: any) => Candidate} */
const readPick = (value) =>
  candidateOf(text(value.intent), Number(value.confidence), {
    layer: value.layer,
    status: text(value.status),
    slots: texts(value.slots),
    guessed: value.guessed.map(text),
    corrections: texts(value.corrections),
    unexplained: value.unexplained.map(text),
  });

/** @param {Candidate} pick */
const pickToJson = ({ layer, intent, confidence, status, slots, guessed, corrections, unexplained }) => ({
  layer,
  intent,
  confidence,
  status,
  slots: Object.fromEntries(slots),
  guessed,
  corrections: Object.fromEntries(corrections),
  unexplained,
});
