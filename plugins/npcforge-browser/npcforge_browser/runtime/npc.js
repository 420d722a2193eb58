// An exported NPC. Each module of this runtime is the twin of the one with its name in npcforge_core, which gives
// the reasons. Only what a shell command, a knowledge pack or a Python plugin needs is left out.

import { fromJson } from "./dialogue/state.js";
import { checkLength, Turn } from "./dialogue/turn.js";
import { Mind } from "./dialogue/understanding.js";
import { Dataset } from "./index/dataset.js";
import { MESSAGE_CHARACTERS } from "./limits.js";
import { Request, standing } from "./matching/request.js";
import { meets } from "./ndf/conditions.js";
import { round, size, sortedBy, toMap } from "./python.js";

/**
 * @import { Options, Reply, Variables } from "../npc.js"
 *
 * @typedef {object} Routing As in Python, for an NPC with no members.
 * @property {string} text
 * @property {number} turn
 * @property {Variables} variables
 * @property {boolean} isWaiting
 * @property {(member: "", text: string, options?: {afresh?: boolean, variables?: Variables}) => Reply} ask
 * @property {(when: Variables, variables: Variables) => boolean} meets
 *
 * @typedef {object} Parts
 * @property {string[]} matchers
 * @property {string[]} sentiment
 * @property {((word: string) => string) | null} stem
 * @property {{route: (routing: Routing) => Reply | null | undefined}[]} routers
 */

export class Npc {
  #mind;
  #routers;

  /**
   * @param {Record<string, any>} form
   * @param {Parts} parts
   */
  constructor(form, parts) {
    this.#mind = new Mind(new Dataset(form, parts.stem), parts);
    this.#routers = parts.routers;
    this.name = this.#mind.config.name;
    this.lang = this.#mind.config.lang;
  }

  /**
   * @param {string} text
   * @param {Options} options
   */
  respond(text, { state, environment = {} } = {}) {
    checkIsText(text);
    const current = fromJson(state);
    /** @type {Routing["ask"]} */
    const ask = (_, message, { afresh = false, variables = current.variables } = {}) =>
      new Turn(this.#mind, { ...current, variables, question: afresh ? null : current.question }, environment).respond(
        message,
      );
    for (const router of size(text) <= MESSAGE_CHARACTERS ? this.#routers : []) {
      const reply = router.route({
        text,
        turn: current.turn,
        variables: current.variables,
        isWaiting: Boolean(current.question),
        ask,
        meets: (when, variables) => meets(when, toMap(variables)),
      });
      if (reply) return reply;
    }
    return ask("", text);
  }

  /**
   * @param {string} text
   * @param {number} limit
   * @param {Options} options
   */
  rank(text, limit = 5, { state, environment = {} } = {}) {
    checkIsText(text);
    checkLength(text);
    const current = fromJson(state);
    const turn = new Turn(this.#mind, current, environment);
    const request = new Request(turn.utterance(text), this.#mind.dataset, turn.situation(current), Math.max(limit, 1));
    const ranked = this.#mind
      .candidates(request)
      .map((each) => ({ intent: each.intent, confidence: round(standing(each), 4) }));
    return sortedBy(ranked, (each) => -each.confidence).slice(0, Math.max(limit, 0));
  }
}

/** @param {unknown} message */
function checkIsText(message) {
  if (typeof message !== "string") throw new TypeError(`A message must be a string, not ${typeof message}.`);
}
