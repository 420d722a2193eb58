// The turns of one conversation: sent one at a time, in order, and kept for as long as the tab is open.

import { load, save } from "./storage.js";

/**
 * How messages reach an NPC.
 * @typedef {object} Transport
 * @property {string} id Tells this NPC from others in the browser's storage.
 * @property {string} [ranWhere] Where its tools run, as the words after "Ran".
 * @property {(session: string) => void} [open] Told of the session before any message of it is sent.
 * @property {(message: string, session: string, audience: Audience) => Promise<Reply>} send
 *   It fails with an Error whose message is for the user.
 * @property {(session: string) => Promise<void>} [forget]
 *
 * @typedef {object} Audience
 * @property {(part: string) => void} onText Gets a reply's text while it is being written.
 * @property {(reply: Reply) => Promise<boolean>} confirm Shows the reply, and asks whether its tools may run.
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
  /** Its reply, while the tools wait for a yes. @type {{reply: Reply, answer: (yes: boolean) => void} | undefined} */
  asking;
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
    this.#save();
    transport.open?.(this.#session);
  }

  /**
   * A message that failed earlier is tried again first. Talking on is a no to tools that wait.
   * @param {string} text
   * @param {string} [meaning]
   */
  say(text, meaning) {
    const last = this.turns.at(-1);
    const isRetyped = last?.error && last.text === text;
    if (!isRetyped) this.turns.push({ text, meaning });
    this.asking?.answer(false);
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
    this.asking?.answer(false);
    this.#transport.open?.(this.#session);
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
    const confirm = async (/** @type {Reply} */ reply) => turn === this.turns.at(-1) && this.#ask(reply);
    await this.#transport.send(turn.text, session, { onText, confirm }).then(
      (reply) => (turn.reply = reply),
      (error) => (turn.error = error.message || "It failed for no known reason."),
    );
    if (session !== this.#session) return this.#forget(session);
    this.sending = undefined;
    this.#sendNext();
    this.#changed(turn.reply && turn);
  }

  /**
   * @param {Reply} reply
   * @returns {Promise<boolean>}
   */
  #ask(reply) {
    return new Promise((resolve) => {
      const answer = (/** @type {boolean} */ yes) => {
        this.asking = undefined;
        resolve(yes);
        this.#onChange();
      };
      this.asking = { reply, answer };
      this.#onChange();
    });
  }

  /** @param {string} session */
  #forget(session) {
    this.#transport.forget?.(session).catch(() => {}); // it expires by itself
  }

  /** @param {Turn} [answered] */
  #changed(answered) {
    this.#save();
    this.#onChange(answered);
  }

  #save() {
    // When the storage is full, the oldest turns make room.
    for (let count = STORED_TURNS; count >= 1; count >>= 1) {
      if (save("sessionStorage", this.#key, { session: this.#session, turns: this.turns.slice(-count) })) break;
    }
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
