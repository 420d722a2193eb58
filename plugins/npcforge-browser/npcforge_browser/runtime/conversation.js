// The impure shell around a turn: the gate, the host's tools, and keeping the state.

import { copied, fromJson, toJson, withVariables } from "./dialogue/state.js";
import { Run } from "./running.js";

/**
 * @import { Host, Options, Outcome, Reply, Variables } from "../npc.js"
 * @import { Npc } from "./npc.js"
 */

export class Conversation {
  #npc;
  #environment;
  #state;
  /** The state that the last turn began with. */
  #before;
  /** @type {Reply | null} */
  #proposal = null;
  /** While tools run, what the host has set since they began. @type {Variables | null} */
  #setMeanwhile = null;

  /**
   * @param {Npc} npc
   * @param {Options} options
   */
  constructor(npc, { state, environment } = {}) {
    this.#npc = npc;
    this.#environment = environment;
    this.#state = fromJson(state);
    this.#before = this.#state;
  }

  get state() {
    return toJson(this.#state);
  }

  /** @param {string} text */
  say(text) {
    // Until the tools have ended, nobody knows whether what the last turn set will stand.
    if (this.#setMeanwhile) throw new Error("The last reply's tools are still running. Await run() first.");
    const environment = this.#environment ?? { clock: new Date() };
    const reply = this.#npc.respond(text, { state: this.state, environment });
    [this.#before, this.#state, this.#proposal] = [this.#state, fromJson(reply.state), reply];
    return reply;
  }

  /** @param {Variables} variables */
  set(variables) {
    const copy = copied(variables);
    this.#before = withVariables(this.#before, copy); // so that a failed tool does not undo it
    this.#state = withVariables(this.#state, copy);
    this.#setMeanwhile &&= { ...this.#setMeanwhile, ...copy };
  }

  /**
   * What the turn set, and what "it" now means, stand only if its tools succeed.
   * @param {Host} host
   * @returns {Promise<Outcome>}
   */
  async run(host) {
    if (typeof host?.tools !== "function")
      throw new TypeError("run needs { tools }, a function that is given each call.");
    const [reply, proposed, { variables, referents }] = [this.#proposal, this.#state, this.#before];
    this.#proposal = null;
    if (!reply?.calls.length) return { status: "nothing to run", results: [], response: "" };
    this.#state = { ...proposed, variables, referents };
    this.#setMeanwhile = {};
    try {
      const isPermitted = (reply.sure && reply.permission === "yolo") || (await host.confirm?.(reply)) === true;
      if (!isPermitted) return { status: "not permitted", results: [], response: "" };
      const run = new Run(host.tools);
      const outcome = await run.through(reply.calls);
      if (outcome.status === "succeeded")
        this.#state = withVariables(proposed, { ...run.variables, ...this.#setMeanwhile });
      return outcome;
    } finally {
      this.#setMeanwhile = null;
    }
  }
}
