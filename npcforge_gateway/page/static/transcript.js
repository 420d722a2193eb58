// The conversation on the screen.

import { button, byId, element, icon, unseen } from "./dom.js";
import { renderDraft, renderReply } from "./reply.js";

/**
 * @typedef {import("./conversation.js").Turn} Turn
 *
 * @typedef {object} Actions
 * @property {(turn: Turn, phrase: string, number: number) => void} choose
 * @property {(yes: boolean) => void} decide
 * @property {() => void} retry
 * @property {() => void} edit
 */

export class Transcript {
  /** @type {Map<Turn, {node: HTMLElement, state?: string}>} */
  #shown = new Map();
  #log = byId("log");
  #scroller = byId("scroller");
  #npc;
  #actions;

  /**
   * @param {import("./chat.js").Npc} npc
   * @param {Actions} actions
   */
  constructor(npc, actions) {
    this.#npc = npc;
    this.#actions = actions;
    // A phone's keyboard, or a message of several lines, must not cover what was at the bottom.
    let height = this.#scroller.clientHeight;
    new ResizeObserver(() => {
      if (this.#shown.size) this.#scroller.scrollTop += Math.max(height - this.#scroller.clientHeight, 0);
      height = this.#scroller.clientHeight;
    }).observe(this.#scroller);
  }

  /**
   * Only what has changed is touched, because a screen reader reads out whatever is added.
   * @param {import("./conversation.js").Conversation} conversation
   */
  show({ turns, sending, draft, asking }) {
    const isFollowing = turns.some((turn) => !this.#shown.has(turn)) || this.#isLastTurnInSight();
    for (const [turn, { node }] of this.#shown) {
      if (!turns.includes(turn) && this.#shown.delete(turn)) node.remove();
    }
    for (const turn of turns) {
      const shown = this.#shown.get(turn) ?? this.#add(turn);
      const progress = turn !== sending ? "waiting" : asking ? "asking" : "sending";
      const state = turn.reply ? "answered" : turn.error ? "failed" : progress;
      const isDraft = state === "sending" && draft;
      if (state === shown.state && !isDraft) continue;
      shown.state = state;
      shown.node.children[1]?.remove();
      const reply = state === "asking" ? asking?.reply : turn.reply;
      if (reply) shown.node.append(this.#reply(turn, turns, reply));
      else shown.node.append(isDraft ? renderDraft(draft, this.#npc.lang) : this.#wait(turn, state));
    }
    byId("welcome").hidden = turns.length > 0;
    // A reply that is taller than the screen is shown from its start.
    // Someone who reads on while it is being written is not pulled back.
    if (isFollowing) this.#scroller.scrollTop = Math.max(this.#lastTurnTop(), draft ? this.#scroller.scrollTop : 0);
  }

  /** From now on a screen reader follows. It should not read out a restored transcript. */
  goLive() {
    this.#log.setAttribute("aria-live", "polite");
  }

  /** @param {Turn} turn */
  #add(turn) {
    const { text, meaning } = turn;
    const words = element("span", { dir: "auto", lang: this.#npc.lang }, meaning ? `${text}) ${meaning}` : text);
    const shown = { node: element("div", { class: "turn" }, element("p", { class: "said" }, unseen("You: "), words)) };
    this.#log.append(shown.node);
    this.#shown.set(turn, shown);
    return /** @type {{node: HTMLElement, state?: string}} */ (shown);
  }

  /**
   * @param {Turn} turn
   * @param {Turn[]} turns
   * @param {import("./reply.js").Reply} reply The turn's own, or the one that waits for a yes.
   */
  #reply(turn, turns, reply) {
    const earlier = turns.slice(0, turns.indexOf(turn)).flatMap((each) => wordsOfTheUser(each, false));
    return renderReply(reply, {
      ...this.#npc,
      literals: [...earlier, ...wordsOfTheUser({ ...turn, reply }, true)],
      choose: this.#actions.choose.bind(null, turn),
      decide: turn.reply ? undefined : this.#actions.decide,
    });
  }

  /**
   * @param {Turn} turn
   * @param {string} state
   */
  #wait(turn, state) {
    if (turn.error) return this.#failure(turn.error);
    if (state === "waiting") return element("p", { class: "waiting" }, "Waiting to be sent");
    return element("p", { class: "typing", "aria-hidden": "true" }, element("i"), element("i"), element("i"));
  }

  /** @param {string} error */
  #failure(error) {
    return element(
      "div",
      { class: "failure" },
      icon("warning"),
      element("p", {}, element("b", {}, "No reply. "), error),
      element(
        "div",
        { class: "actions" },
        button({ class: "button", title: "Put the text back in the message box" }, this.#actions.edit, "Edit"),
        button({ class: "button solid" }, this.#actions.retry, "Retry"),
      ),
    );
  }

  #lastTurnTop() {
    return /** @type {HTMLElement | null} */ (this.#log.lastElementChild)?.offsetTop ?? 0;
  }

  #isLastTurnInSight() {
    return this.#lastTurnTop() < this.#scroller.scrollTop + this.#scroller.clientHeight;
  }
}

/**
 * An NPC may remember a value and repeat it later. An old value of bare marks would only spoil the author's own.
 * @param {Turn} turn
 * @param {boolean} isCurrent
 */
function wordsOfTheUser({ text, reply }, isCurrent) {
  const values = [...Object.values(reply?.slots ?? {}), ...(reply?.unexplained ?? [])];
  return isCurrent ? [text, ...values] : values.filter((value) => /[\p{L}\p{N}]/u.test(value));
}
