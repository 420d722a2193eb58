// One turn: split the message, understand each piece in the state that the last one left, and reply.

import { Budget, LimitError, MESSAGE_CHARACTERS, MESSAGE_PIECES } from "../limits.js";
import { setDefault, size, stopOf, strip, sum } from "../python.js";
import { seams } from "../text/clauses.js";
import { Role } from "../text/language.js";
import { split } from "../text/splitting.js";
import { inputKey, tokenize, wordsOf } from "../text/tokens.js";
import { GRAMMAR, IGNORABLE, Utterance } from "../text/utterance.js";
import { answer, combine, offers, phrase, refuse, replyOf } from "./answers.js";
import { withoutBackground } from "./background.js";
import { readAnswer } from "./questions.js";
import { platformOf } from "./rendering.js";
import { withAPlainVerb } from "./rewording.js";
import { countedIn, emojiFor } from "./sentiment.js";
import { toJson } from "./state.js";
import { areTheSameCalls } from "./workflow.js";

/**
 * @import { Environment, Reply as WholeReply } from "../../npc.js"
 * @import { Candidate, Situation } from "../matching/request.js"
 * @import { Reply } from "./answers.js"
 * @import { State } from "./state.js"
 * @import { Mind, Verdict } from "./understanding.js"
 * @typedef {"requests" | "sentences"} Pieces
 *
 * @typedef {object} Step One piece of a message, answered.
 * @property {string} piece Its number in the message, such as "1.2.1" for the first sentence of the second request.
 * @property {string} text
 * @property {Reply} reply
 * @property {State} state
 * @property {Candidate[]} options What the user's next message may settle it with.
 */

const MOST_SEAMS = 3;
const PLAINLY = 0.8;
const LONGEST_LETTER = 12;

/** @param {Step} step */
const isAnswered = ({ reply }) => !reply.reason && !reply.missing.length;
/** @param {Step} step */
const isClean = (step) => isAnswered(step) && !step.reply.unexplained.length;
/** @param {Step} step */
const isAnOrder = (step) => isClean(step) && step.reply.calls.length > 0 && step.reply.confidence >= PLAINLY;
/** @param {Step[]} steps */
const lastOf = (steps) => steps[steps.length - 1];

/** @param {string} message */
const countPieces = (message) => sum(split(message, "requests").map((request) => split(request, "sentences").length));

/** @param {string} message */
export function checkLength(message) {
  if (size(message) > MESSAGE_CHARACTERS) throw new LimitError("The message is past the limit of 10,000 characters.");
}

export class Turn {
  #mind;
  #state;
  #environment;
  #budget = new Budget();
  /** @type {Map<string, Utterance>} */
  #utterances = new Map();
  #sentiment = countedIn();
  /** @type {Map<string, Candidate>} */
  #settled = new Map();

  /**
   * @param {Mind} mind
   * @param {State} state
   * @param {Environment} environment
   */
  constructor(mind, state, environment) {
    this.#mind = mind;
    this.#state = state;
    this.#environment = environment;
  }

  /**
   * @param {string} message
   * @returns {WholeReply}
   */
  respond(message) {
    const { reply, state } = this.#withinLimits(message);
    const [npc, sentiment] = [this.#mind.config.name, this.#sentiment];
    return { ...reply, npc, sentiment, emoji: emojiFor(sentiment), state: toJson({ ...state, turn: state.turn + 1 }) };
  }

  /** @param {string} text */
  utterance(text) {
    const stripped = strip(text);
    return setDefault(
      this.#utterances,
      stripped,
      () => new Utterance(stripped, this.#mind.dataset.language, this.#budget),
    );
  }

  /**
   * @param {State} state
   * @returns {Situation}
   */
  situation({ context, variables, referents }) {
    const facts = new Map([["platform", platformOf(this.#environment)], ...Object.entries(variables)]);
    for (const [name, score] of Object.entries(this.#sentiment)) facts.set(`sentiment.${name}`, score);
    return { context, facts, referents };
  }

  /** @param {State} state */
  #moment(state) {
    return { dataset: this.#mind.dataset, state, environment: this.#environment };
  }

  /** @param {string} message */
  #withinLimits(message) {
    const state = { ...this.#state, question: null };
    try {
      checkLength(message);
      this.#sentiment = this.#mind.sentiment(this.utterance(message));
      return this.#reply(message, state);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      return { reply: replyOf(error.message, "rejected", { reason: "limit" }), state };
    }
  }

  /**
   * @param {string} said
   * @param {State} state
   * @returns {{reply: Reply, state: State}}
   */
  #reply(said, state) {
    const { question } = this.#state;
    const meant = question && readAnswer(this.#mind, question, this.utterance(said), this.situation(state));
    if (meant === "cancelled") {
      return { reply: replyOf(phrase(this.#moment(state), "cancelled"), "context match", { confidence: 1 }), state };
    }
    if (meant) this.#settled = new Map(question.settled).set(question.piece, meant);
    const message = meant ? question.message : said;

    const steps = this.#readMessage(message, state);
    const last = lastOf(steps);
    if (isAnswered(last)) return { reply: combine(steps.map((step) => step.reply)), state: last.state };

    // Nothing of a message takes effect until all of it is understood.
    const { reply, piece, options } = last;
    const asked = {
      message,
      piece,
      settled: this.#settled,
      options,
      slot: reply.missing[0] ?? "",
      isTie: reply.reason === "ambiguous",
    };
    return { reply, state: { ...state, question: options.length ? asked : null } };
  }

  /**
   * The steps up to the first that is not answered.
   * @param {string} message
   * @param {State} state
   */
  #readMessage(message, state) {
    if (message.length > MESSAGE_PIECES && countPieces(message) > MESSAGE_PIECES) {
      throw new LimitError(`The message is past the limit of ${MESSAGE_PIECES} requests.`);
    }
    const steps = this.#read("1", message, state, ["requests", "sentences"]);
    return (lastOf(steps).reply.reason === "unknown" && this.#readLetter(message, state)) || steps;
  }

  /**
   * Answer the one question in "Where is my order? It has been two weeks.", if the answer is only talk.
   * @param {string} message
   * @param {State} state
   * @returns {Step[] | null}
   */
  #readLetter(message, state) {
    const statements = split(message, "statements");
    if (statements.length < 2 || statements.length > LONGEST_LETTER) return null;
    const steps = this.#withoutNoise(statements).map(({ text }) => this.#readPiece("1", text, state));
    const remarks = steps
      .filter(({ reply, text }) => reply.reason === "unknown" && this.#isARemark(text))
      .map(({ text }) => text);
    const [asked, ...others] = steps.filter(({ text }) => !remarks.includes(text));
    if (!asked || others.length || !isAnswered(asked) || asked.reply.calls.length) return null;
    const { threshold, sure_threshold: sureThreshold } = this.#mind.config;
    const confidence = Math.min(asked.reply.confidence, (threshold + sureThreshold) / 2);
    return [
      {
        ...asked,
        reply: {
          ...asked.reply,
          status: "probabilistic match",
          confidence,
          unexplained: remarks,
          sure: false,
          permission: "ask",
        },
      },
    ];
  }

  /** It opens with a subject such as "I" or "it", and not with a verb, a question or "I want". @param {string} text */
  #isARemark(text) {
    const utterance = this.utterance(text);
    return utterance.longest(GRAMMAR)[0]?.end === 1 && !utterance.opening(Role.ENQUIRIES).length;
  }

  /**
   * Read `text` as several requests, unless it is better understood as one.
   * @param {string} piece
   * @param {string} text
   * @param {State} state
   * @param {Pieces[]} levels
   * @returns {Step[]}
   */
  #read(piece, text, state, levels) {
    if (!levels.length || this.#settled.has(piece)) return [this.#readPiece(piece, text, state)];
    const steps = this.#readParts(piece, text, state, levels);
    if (levels.length > 1 || !this.#mind.dataset.takesValues || steps.every(isClean)) return steps;
    const orders = this.#readOrders(piece, text, state);
    if (orders) return orders;
    const again = /** @type {const} */ ([this.#mind, this.utterance(text), this.situation(state)]);
    const verdict = withAPlainVerb(...again) ?? withoutBackground(...again);
    if (!verdict) return steps;
    const step = this.#step(piece, text, state, verdict);
    const isTheSame = steps.length === 1 && [steps[0].reply.intent, null].includes(step.reply.intent);
    return isTheSame && isAnswered(steps[0]) ? steps : [step];
  }

  /**
   * Read "make a folder and go into it" as two requests, if each is plainly one.
   * @param {string} piece
   * @param {string} text
   * @param {State} state
   * @returns {Step[] | null}
   */
  #readOrders(piece, text, state) {
    const utterance = this.utterance(text);
    for (const seam of seams(utterance).slice(0, MOST_SEAMS)) {
      const first = this.#readPiece(`${piece}.a`, utterance.source(0, seam[0]), state);
      if (!isAnOrder(first)) continue;
      const rest = utterance.text.slice(utterance.tokens[stopOf(seam)].start);
      const second = this.#readPiece(`${piece}.b`, rest, first.state);
      const following = (!isClean(second) && this.#readOrders(`${piece}.b`, rest, first.state)) || [second];
      if (following.every(isAnOrder)) return [first, ...following];
    }
    return null;
  }

  /**
   * @param {string} piece
   * @param {string} text
   * @param {State} state
   * @param {Pieces[]} levels
   * @returns {Step[]}
   */
  #readParts(piece, text, state, [level, ...finer]) {
    const parts = split(text, level);
    if (parts.length < 2) return this.#read(piece, parts[0] ?? text, state, finer);
    // An author's input may itself hold a line break or a question mark.
    const withThisInput = [state.context, ""].flatMap((parent) => this.#mind.dataset.withInput(parent, inputKey(text)));
    if (withThisInput.some((intent) => intent.pieces[level].includes(parts.length)))
      return [this.#readPiece(piece, text, state)];

    /** @type {Step[]} */
    const steps = [];
    for (const part of this.#withoutNoise(parts)) {
      steps.push(...this.#read(`${piece}.${part.number}`, part.text, steps.at(-1)?.state ?? state, finer));
      if (!isAnswered(lastOf(steps))) break;
    }
    const { calls } = steps[0].reply;
    if (!finer.length && calls.length && steps.every(({ reply }) => areTheSameCalls(reply.calls, calls)))
      return [steps[0]];
    if (steps.every(({ reply }) => reply.confidence === 1)) return steps;
    const whole = this.#readPiece(piece, text, state);
    return this.#isOneRequest(whole, steps, parts, finer.length > 0) ? [whole] : steps;
  }

  /**
   * "My card is late! What do I do?" is one. A part that is not understood is never waved through.
   * @param {Step} whole
   * @param {Step[]} steps
   * @param {string[]} parts
   * @param {boolean} isPlainlySplit
   */
  #isOneRequest({ reply }, steps, parts, isPlainlySplit) {
    if (reply.reason || steps.some((step) => step.reply.reason === "blocked")) return false;
    if (reply.calls.length || reply.missing.length) {
      if (isPlainlySplit || parts.some((part) => this.#isLeftOver(part, reply))) return false;
      if (reply.unexplained.length && steps.every(isClean)) return false;
    } else if (!Object.keys(reply.slots).length && parts.some((part) => this.#isForeign(part))) {
      return false;
    }
    const repeatsItself =
      !reply.calls.length && steps.length > 1 && new Set(steps.map((step) => step.reply.intent)).size === 1;
    const weakest = Math.min(...steps.map((step) => step.reply.confidence));
    return repeatsItself || weakest < Math.min(reply.confidence, this.#mind.config.sure_threshold);
  }

  /** @param {string} text */
  #contentKeys(text) {
    const utterance = this.utterance(text);
    return utterance.without(GRAMMAR).map((at) => utterance.tokens[at].key);
  }

  /**
   * Whether `reply` explains no more than half of the words of `text`.
   * @param {string} text
   * @param {Reply} reply
   */
  #isLeftOver(text, reply) {
    const [words, left] = [this.#contentKeys(text), new Set(reply.unexplained.flatMap(tokenize).map(({ key }) => key))];
    return words.length > 0 && words.length <= 2 * words.filter((word) => left.has(word)).length;
  }

  /** @param {string} text */
  #isForeign(text) {
    const [words, { language, vocabulary }] = [this.#contentKeys(text).flatMap(wordsOf), this.#mind.dataset];
    return words.length > 0 && !words.some((word) => language.roles.has(word) || vocabulary.senses(word).length);
  }

  /**
   * @param {string} piece
   * @param {string} text
   * @param {State} state
   */
  #readPiece(piece, text, state) {
    const [situation, settled] = [this.situation(state), this.#settled.get(piece)];
    const isSettled = settled && this.#mind.holds(settled, situation);
    return this.#step(
      piece,
      text,
      state,
      isSettled ? { reason: null, picks: [settled] } : this.#mind.understand(this.utterance(text), situation),
    );
  }

  /**
   * @param {string} piece
   * @param {string} text
   * @param {State} state
   * @param {Verdict} verdict
   * @returns {Step}
   */
  #step(piece, text, state, verdict) {
    if (!verdict.reason)
      return { piece, text, ...answer(this.#moment(state), verdict.picks[0]), options: verdict.picks };
    const options = offers(this.#mind.dataset, verdict, this.utterance(text));
    return { piece, text, reply: refuse(this.#moment(state), verdict, options), state, options };
  }

  /** Number the pieces, and drop those such as "wow" that ask for nothing. @param {string[]} pieces */
  #withoutNoise(pieces) {
    const numbered = pieces.map((text, at) => ({ number: at + 1, text }));
    const asking = numbered.filter(({ text }) => this.utterance(text).without(IGNORABLE).length);
    return asking.length ? asking : numbered.slice(0, 1);
  }
}
