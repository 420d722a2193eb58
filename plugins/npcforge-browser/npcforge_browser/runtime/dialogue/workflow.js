// An intent whose texts wait for its tools, and are rendered again as their results come in.

import { areEqual } from "../json.js";
import { strip } from "../python.js";
import { rendered } from "./calls.js";
import { Renderer } from "./rendering.js";
import { withVariables } from "./state.js";

/**
 * @import { ToolCall, Variables } from "../../npc.js"
 * @import { Intent } from "../index/intent.js"
 * @import { Scene } from "./rendering.js"
 * @typedef {Map<string, string>} Outputs By the results' names.
 */

/** A call's place in a workflow is kept apart from it, so that a reply is plain JSON. @type {WeakMap<ToolCall, Step>} */
export const steps = new WeakMap();

export class Step {
  /**
   * @param {Scene & {intent: Intent}} scene
   * @param {number} position
   */
  constructor(scene, position) {
    this.scene = scene;
    this.position = position;
    this.tools = scene.intent.tools ?? [];
    this.tool = this.tools[position];
    this.isLast = position + 1 === this.tools.length;
  }

  /** @param {string} result */
  sourceOf(result) {
    return new Step(
      this.scene,
      this.tools.findIndex((tool) => tool.result === result),
    );
  }

  /** @param {Variables} variables */
  seeing(variables) {
    return new Step({ ...this.scene, state: withVariables(this.scene.state, variables) }, this.position);
  }

  /** @param {Outputs} outputs */
  call(outputs) {
    return rendered(new Renderer(this.scene, outputs), this.tool).call;
  }

  /**
   * The author's message, if there is one.
   * @param {Outputs} outputs
   * @param {string} error
   */
  failure(outputs, error) {
    const slots = new Map([["error", strip(error)], ...this.scene.slots]);
    return new Renderer({ ...this.scene, slots }, outputs).oneOf(this.tool.on_failure);
  }

  /** The reply, and what the intent sets. @param {Outputs} outputs */
  ending(outputs) {
    const variables = new Renderer(this.scene, outputs).assigned();
    return {
      response: new Renderer(this.seeing(variables).scene, outputs).oneOf(this.scene.intent.replies),
      variables,
    };
  }
}

/** @type {(some: ToolCall[], others: ToolCall[]) => boolean} */
export const areTheSameCalls = (some, others) => areEqual(some.map(essence), others.map(essence));

/** @param {ToolCall} call */
function essence(call) {
  const scene = steps.get(call)?.scene;
  return scene ? [call, scene.intent.id, scene.slots, scene.state] : [call];
}
