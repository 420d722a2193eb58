// The chat page's transport when the NPC is in the page itself, with whoever hosts it running the tools.

import { load, save } from "#page/storage.js";

/**
 * @typedef {typeof import("../npc.js")} Engine
 * @typedef {import("../npc.js").Reply} Reply
 * @typedef {import("../npc.js").Variables} Variables
 *
 * @typedef {object} Host
 * @property {import("../npc.js").Tools} [tools] Without it, calls are only shown.
 * @property {() => void} [onStart] The conversation has had no turn yet.
 * @property {(reply: Shown, variables: Variables) => void} [onReply] A turn is over, with its tools.
 *
 * @typedef {import("#page/reply.js").Reply} Shown
 */

export class LocalTransport {
  id;
  #engine;
  #key;
  /** Both hear of every turn, and the parent's tools come first. @type {{parent?: Host, script?: Host}} */
  #hosts = {};
  #session = "";
  /** As of the last finished turn, so that it agrees with the transcript after a reload. */
  #state;
  /** What the host has set since the turn on its way began. @type {Variables} */
  #setMeanwhile = {};

  /** @param {Engine} engine */
  constructor(engine) {
    this.id = `${location.pathname}#${engine.npc.name}`;
    this.#engine = engine;
    this.#key = `npcforge.state.v1:${this.id}`;
    this.#state = new engine.Conversation().state;
  }

  /**
   * @param {"parent" | "script"} place
   * @param {Host} host
   */
  connect(place, host) {
    this.#hosts[place] = host;
    if (!this.#state.turn) this.#tell((each) => each.onStart?.(), [host]);
  }

  /** @param {Variables} variables */
  set(variables) {
    const talk = new this.#engine.Conversation({ state: this.#state });
    talk.set(variables);
    this.#setMeanwhile = { ...this.#setMeanwhile, ...variables };
    this.#keep(talk.state);
  }

  /** @param {string} session */
  open(session) {
    const stored = load("sessionStorage", this.#key);
    this.#session = session;
    this.#keep(this.#readable(stored?.session === session ? stored.state : undefined));
    if (!this.#state.turn) this.#tell((host) => host.onStart?.());
  }

  /**
   * @param {string} message
   * @param {string} session
   * @param {import("#page/conversation.js").Audience} audience
   */
  async send(message, session, { confirm }) {
    const talk = new this.#engine.Conversation({ state: this.#state, environment: { clock: new Date() } });
    this.#setMeanwhile = {};
    const { calls, state: _, ...reply } = talk.say(message);
    const tools = this.#hosts.parent?.tools ?? this.#hosts.script?.tools;
    const outcome = tools && calls.length ? await talk.run({ tools, confirm: () => confirm(reply) }) : undefined;
    const shown = outcome?.results.length ? afterRunning(reply, calls, outcome) : reply;
    if (session === this.#session) {
      talk.set(this.#setMeanwhile);
      this.#keep(talk.state);
      this.#tell((host) => host.onReply?.(structuredClone(shown), structuredClone(talk.state.variables)));
    }
    return shown;
  }

  /** @param {import("../npc.js").State} [state] */
  #readable(state) {
    try {
      return new this.#engine.Conversation({ state }).state;
    } catch {
      return new this.#engine.Conversation().state;
    }
  }

  /** @param {import("../npc.js").State} state */
  #keep(state) {
    this.#state = state;
    save("sessionStorage", this.#key, { session: this.#session, state });
  }

  /**
   * A bug in a host's listener belongs in the console, and must not cost the user a reply.
   * @param {(host: Host) => void} call
   */
  #tell(call, hosts = Object.values(this.#hosts)) {
    for (const host of hosts) {
      try {
        call(host);
      } catch (error) {
        reportError(error);
      }
    }
  }
}

/**
 * @param {Shown} reply
 * @param {Reply["calls"]} calls
 * @param {import("../npc.js").Outcome} outcome
 * @returns {Shown}
 */
function afterRunning(reply, calls, { results, response }) {
  return {
    ...reply,
    response: [reply.response, response].filter(Boolean).join(" "),
    tools: [],
    results: results.map(({ output, exit_code }, index) => ({ name: calls[index].name, output, exit_code })),
  };
}
