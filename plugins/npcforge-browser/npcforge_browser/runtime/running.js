// Running a reply's calls in order, each with the results of those before it.

import { ResultError } from "./dialogue/results.js";
import { steps } from "./dialogue/workflow.js";

/**
 * @import { Outcome, ToolCall, Tools, Variables } from "../npc.js"
 * @import { Step } from "./dialogue/workflow.js"
 * @typedef {Outcome["results"][number]} Result
 */

export class Run {
  /** What the workflows have set. @type {Variables} */
  variables = {};
  #tools;
  /** @type {string[]} */
  #said = [];
  /** @type {Map<string, string>} */
  #outputs = new Map();

  /** @param {Tools} tools */
  constructor(tools) {
    this.#tools = tools;
  }

  /**
   * It stops at the first call that fails.
   * @param {ToolCall[]} calls
   * @returns {Promise<Outcome>}
   */
  async through(calls) {
    /** @type {Result[]} */
    const results = [];
    for (const call of calls) {
      const step = steps.get(call);
      results.push(await (step ? this.#step(call, step) : this.#call(call)));
      if (results.at(-1)?.exit_code) break;
    }
    const status = results.at(-1)?.exit_code ? "failed" : "succeeded";
    return { status, results, response: this.#said.filter(Boolean).join(" ") };
  }

  /**
   * @param {ToolCall} call
   * @param {Step} step
   */
  async #step(call, step) {
    if (step.position === 0) this.#outputs = new Map();
    try {
      const result = await this.#call(call.waits_for.length ? step.call(this.#outputs) : call);
      if (result.exit_code) return this.#failed(step, result.output);
      if (step.tool.result) this.#outputs.set(step.tool.result, result.output);
      if (step.isLast) {
        const { response, variables } = step.seeing(this.variables).ending(this.#outputs);
        this.#said.push(response);
        this.variables = { ...this.variables, ...variables };
      }
      return step.tool.result ? { ...result, output: "" } : result;
    } catch (error) {
      if (!(error instanceof ResultError)) throw error;
      return this.#failed(step.sourceOf(error.result), error.message);
    }
  }

  /**
   * The author's message takes the place of the problem.
   * @param {Step} step
   * @param {string} problem
   */
  #failed(step, problem) {
    let message = "";
    try {
      message = step.seeing(this.variables).failure(this.#outputs, problem);
    } catch (error) {
      if (!(error instanceof ResultError)) throw error;
    }
    this.#said.push(message);
    return { output: message ? "" : problem, exit_code: 1 };
  }

  /** @param {ToolCall} call */
  async #call(call) {
    try {
      const returned = (await this.#tools(call)) ?? "";
      return { output: typeof returned === "string" ? returned : (JSON.stringify(returned) ?? ""), exit_code: 0 };
    } catch (error) {
      return { output: error instanceof Error ? error.message : String(error), exit_code: 1 };
    }
  }
}
