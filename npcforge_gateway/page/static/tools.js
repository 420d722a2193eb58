// The tools that a reply proposes, and the results of those that ran.

import { codeBlock, exactly } from "./code.js";
import { button, element, icon } from "./dom.js";

/**
 * @typedef {object} Call
 * @property {string} name
 * @property {Record<string, unknown>} values
 *
 * @typedef {object} Result
 * @property {string} name
 * @property {string} output
 * @property {number} exit_code
 */

const TERMINAL = "run_in_terminal";
/** @type {Record<string, string>} */
const RISKS = { read: "Only reads", change: "Makes changes", destroy: "Cannot be undone" };

/**
 * @param {import("./reply.js").Reply} reply
 * @param {(yes: boolean) => void} [decide]
 */
export function renderProposal(reply, decide) {
  const calls = (reply.tools ?? []).flat().map(asCall);
  if (!calls.length) return null;
  const noun = calls.every((call) => call.name === TERMINAL) ? "Command" : "Tool call";
  const risk = reply.risk ?? "change";
  return panel(
    `proposal ${risk}`,
    [
      element("b", {}, calls.length > 1 ? `${noun}s` : noun),
      element("span", {}, decide ? "Waiting for you" : "Not run"),
      element("span", { class: "badge" }, risk === "destroy" && icon("warning"), RISKS[risk]),
    ],
    [...calls.map((call) => renderCall(call, reply)), ...(decide ? [renderConsent(decide)] : [])],
  );
}

/** @param {(yes: boolean) => void} decide */
function renderConsent(decide) {
  return element(
    "div",
    { class: "consent" },
    button({ class: "button" }, () => decide(false), "Skip"),
    button({ class: "button solid" }, () => decide(true), "Run"),
  );
}

/**
 * @param {Result} result
 * @param {string} [where]
 */
export function renderResult({ name, output, exit_code }, where) {
  return panel(
    exit_code ? "result failed" : "result",
    [
      element("b", { class: "tool-name" }, name),
      element("span", {}, where ? `Ran ${where}` : "Ran"),
      element("span", { class: "badge" }, exit_code ? `Failed with status ${exit_code}` : "Done"),
    ],
    output ? [codeBlock(output.replace(/\n$/, ""), "output")] : [],
  );
}

/**
 * Authors may leave the name out, wrap the call in `function`, and give the arguments as JSON text.
 * @param {Record<string, any>} tool
 * @returns {Call}
 */
function asCall(tool) {
  const { name, arguments: given } = tool.function ?? tool;
  let values = given || {};
  try {
    if (typeof values === "string") values = JSON.parse(values);
  } catch {
    // It is shown as the text that it is.
  }
  const isObject = typeof values === "object" && values !== null && !Array.isArray(values);
  return { name: name || TERMINAL, values: isObject ? values : { arguments: given } };
}

/**
 * @param {Call} call
 * @param {import("./reply.js").Reply} reply
 */
function renderCall({ name, values }, reply) {
  const command = typeof values.command === "string" ? values.command : null;
  const isTerminal = name === TERMINAL && command !== null;
  // These three are there for an editor's terminal tool. A reader needs only one of the two descriptions.
  const hidden = isTerminal ? ["command", "explanation", "goal", "mode"] : command === null ? [] : ["command"];
  const others = Object.entries(values).filter(([key]) => !hidden.includes(key));
  const note = isTerminal ? String(values.explanation || values.goal || "") : "";
  return element(
    "div",
    { class: "call" },
    !isTerminal && element("p", { class: "tool-name" }, name),
    command !== null && codeBlock(command, "command"),
    note !== (reply.response || reply.description) && note && element("p", { class: "note", dir: "auto" }, note),
    others.length > 0 && element("dl", {}, ...others.map(renderArgument)),
  );
}

/** @param {[string, unknown]} argument */
function renderArgument([key, value]) {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  const isLong = text.includes("\n") || text.length > 80;
  return element(
    "div",
    isLong ? { class: "long" } : {},
    element("dt", {}, key),
    element("dd", {}, isLong ? codeBlock(text, "value") : exactly(text)),
  );
}

/**
 * @param {string} kind
 * @param {HTMLElement[]} heading
 * @param {HTMLElement[]} rows
 */
function panel(kind, heading, rows) {
  return element("div", { class: `panel ${kind}` }, element("div", { class: "heading" }, ...heading), ...rows);
}
