// The turns of one conversation: sent one at a time, in order, and kept for as long as the tab is open.

import { load, save } from "./storage.js";

/**
 * How messages reach an NPC.
 * @typedef {object} Transport
 * @property {string} id Tells this NPC from others in the browser's storage.
 * @property {(message: string, session: string, onText: (part: string) => void) => Promise<Reply>} send
 *   It fails with an Error whose message is for the user. `onText` gets a reply's text while it is being written.
 * @property {(session: string) => Promise<void>} forget
 *
 * @typedef {import("./reply.js").Reply} Reply
 *
 * @typedef {object} Turn
 * @property {string} text
 * @property {string} [meaning] What the text stands for, if it is the number of a choice.
 * @property {Reply} [reply]
 * @property {string} [error] Why there is no reply. Later turns wait, since they may build on this one.
 */

const STORED_TURNS = 200;

export class Conversation {
  /** @type {Turn[]} */
  turns = [];
  /** The turn that is on its way. @type {Turn | undefined} */
  sending;
  /** What has been written of its reply. */
  draft = "";
  #session = newSession();
  #transport;
  #key;
  #onChange;

  /**
   * @param {Transport} transport
   * @param {(answered?: Turn) => void} onChange
   */
  constructor(transport, onChange) {
    this.#transport = transport;
    this.#key = `npcforge.transcript.v1:${transport.id}`;
    this.#onChange = onChange;
    this.#restore();
  }

  /**
   * A message that failed earlier is tried again first.
   * @param {string} text
   * @param {string} [meaning]
   */
  say(text, meaning) {
    const last = this.turns.at(-1);
    const isRetyped = last?.error && last.text === text;
    if (!isRetyped) this.turns.push({ text, meaning });
    this.resume();
  }

  resume() {
    for (const turn of this.turns) delete turn.error;
    this.#sendNext();
    this.#changed();
  }

  /** Remove the message that failed and those behind it, and return their texts. */
  withdraw() {
    const unanswered = this.turns.filter((turn) => !turn.reply);
    this.turns = this.turns.filter((turn) => turn.reply);
    this.#changed();
    return unanswered.map((turn) => turn.text);
  }

  restart() {
    // A turn on its way would bring the session back, so that turn forgets it when it ends.
    if (this.turns.length && !this.sending) this.#forget(this.#session);
    this.#session = newSession();
    this.turns = [];
    this.sending = undefined;
    this.#changed();
  }

  async #sendNext() {
    const turn = this.turns.find((each) => !each.reply);
    if (this.sending || !turn || turn.error) return;
    const session = this.#session;
    this.sending = turn;
    this.draft = "";
    const onText = (/** @type {string} */ part) => {
      if (session !== this.#session) return;
      this.draft += part;
      this.#onChange();
    };
    await this.#transport.send(turn.text, session, onText).then(
      (reply) => (turn.reply = reply),
      (error) => (turn.error = error.message || "It failed for no known reason."),
    );
    if (session !== this.#session) return this.#forget(session);
    this.sending = undefined;
    this.#sendNext();
    this.#changed(turn.reply && turn);
  }

  /** @param {string} session */
  #forget(session) {
    this.#transport.forget(session).catch(() => {}); // it expires by itself
  }

  /** @param {Turn} [answered] */
  #changed(answered) {
    // When the storage is full, the oldest turns make room.
    for (let count = STORED_TURNS; count >= 1; count >>= 1) {
      if (save("sessionStorage", this.#key, { session: this.#session, turns: this.turns.slice(-count) })) break;
    }
    this.#onChange(answered);
  }

  #restore() {
    const { session, turns } = load("sessionStorage", this.#key) ?? {};
    if (typeof session !== "string" || !Array.isArray(turns) || !turns.every(isTurn)) return;
    this.#session = session;
    this.turns = turns;
    // It may have arrived, so only the user can tell whether to send it again.
    const interrupted = this.turns.find((turn) => !turn.reply);
    if (interrupted) interrupted.error ??= "The page was left before the reply came.";
  }
}

/** @param {any} stored */
function isTurn(stored) {
  return typeof stored?.text === "string" && (!stored.reply || typeof stored.reply.response === "string");
}

/** crypto.randomUUID is missing on plain http. */
function newSession() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
