// One reply: what the NPC thinks and says, its tools, what can be said next, and the grade.

import { button, element, icon, unseen } from "./dom.js";
import { renderMarkdown } from "./markdown.js";
import { renderProposal, renderResult } from "./tools.js";

/**
 * The native reply, as far as the page reads it.
 * @typedef {object} Reply
 * @property {string} response
 * @property {string} [npc] Who spoke, which in a team is a member.
 * @property {string} status
 * @property {number} confidence
 * @property {boolean} [sure]
 * @property {string | null} [intent]
 * @property {string | null} [reason]
 * @property {string | null} [thinking]
 * @property {string} [description]
 * @property {string} [emoji]
 * @property {string} [risk]
 * @property {Record<string, string>} [slots]
 * @property {string[]} [missing]
 * @property {string[]} [unexplained]
 * @property {Record<string, any>[][]} [tools]
 * @property {import("./tools.js").Result[]} [results]
 * @property {{input: string[], description?: string}[]} [related]
 *
 * @typedef {object} Setting
 * @property {string} name The NPC's.
 * @property {string} lang
 * @property {Iterable<string>} literals What the user has written, which the reply may repeat.
 * @property {string} [ranWhere]
 * @property {(phrase: string, number: number) => void} choose
 * @property {(yes: boolean) => void} [decide] Given while the tools wait for the user's yes.
 */

// Nearly every reply has this one, so it says nothing.
const NEUTRAL = "😑";
const HELD_BACK = "I am not sure that this is what you meant, so it has not been run. Try other words.";
/** @type {Record<string, string>} */
const REASONS = { unknown: "not understood", limit: "past a limit" };

/**
 * @param {Reply} reply
 * @param {Setting} setting
 */
export function renderReply(reply, { name, lang, literals, ranWhere, choose, decide }) {
  const text = withoutChoices(reply) || reply.description || (!decide && isHeldBack(reply) && HELD_BACK);
  const speaker = reply.npc?.trim();
  return element(
    "div",
    { class: "reply" },
    speaker && speaker !== name ? element("p", { class: "speaker", dir: "auto" }, speaker) : unseen(`${name}: `),
    reply.thinking &&
      element("p", { class: "thinking", dir: "auto" }, unseen("Thinking: "), element("span", { lang }, reply.thinking)),
    text && element("div", { class: "prose", lang }, renderMarkdown(text, literals)),
    renderProposal(reply, decide),
    ...(reply.results ?? []).map((result) => renderResult(result, ranWhere)),
    renderChoices(reply, lang, choose),
    renderGrade(reply),
  );
}

/**
 * A screen reader would start again at every word, so it gets only the finished reply.
 * @param {string} text
 * @param {string} lang
 */
export function renderDraft(text, lang) {
  const prose = element("div", { class: "prose", lang }, renderMarkdown(text, []));
  return element("div", { class: "draft", "aria-hidden": "true" }, prose);
}

/** A workflow says nothing until it has run, and a match that is not sure does not run it. @param {Reply} reply */
function isHeldBack({ sure, tools = [] }) {
  return !sure && tools.flat().some((tool) => "as" in tool);
}

/** A near-tie spells its choices out in the text. Here they are buttons. @param {Reply} reply */
function withoutChoices({ response, reason, related = [] }) {
  if (reason !== "ambiguous") return response;
  return response.replace(related.map(({ input }, index) => `${index + 1}) ${input[0]}`).join(" "), "").trim();
}

/**
 * @param {Reply} reply
 * @param {string} lang
 * @param {Setting["choose"]} choose
 */
function renderChoices({ related = [], reason }, lang, choose) {
  const items = related.map(({ input: [phrase], description }, index) => {
    const note = description !== phrase && description && element("small", {}, description);
    const parts = [
      element("span", { class: "number" }, String(index + 1)),
      element("span", { class: "phrase", dir: "auto", lang }, phrase, note),
      icon("forward"),
    ];
    return element(
      "li",
      {},
      button({}, () => choose(phrase, index + 1), ...parts),
    );
  });
  const label = reason === "ambiguous" ? "Choices" : "Suggestions";
  return items.length > 0 && element("ol", { class: "panel choices", "aria-label": label }, ...items);
}

/** @param {Reply} reply */
function renderGrade(reply) {
  const { status, confidence, intent, emoji, reason, unexplained = [] } = reply;
  const [tone, verdict] = verdictOf(reply);
  // Rounding down keeps 100% for a match with nothing in doubt.
  const percent = intent && status !== "escalated" && ` ${Math.floor(confidence * 100 + 1e-6)}%`;
  const facts = [
    verdict && element("b", { class: tone }, verdict),
    reason ? element("span", {}, REASONS[reason] ?? reason) : element("span", {}, status, percent),
    intent && element("span", { class: "intent" }, intent),
    !reason && unexplained.length > 0 && element("span", {}, `unexplained: ${unexplained.join(", ")}`),
    emoji !== NEUTRAL && emoji && element("span", { class: "emoji" }, emoji),
  ];
  return element("p", { class: "grade" }, ...facts.flatMap((fact) => (fact ? [fact, " "] : [])));
}

/**
 * @param {Reply} reply
 * @returns {[tone: string, words: string]}
 */
function verdictOf({ reason, missing = [], sure, intent, status }) {
  if (reason) return [reason === "ambiguous" ? "asking" : "refused", status];
  if (missing.length) return ["asking", `needs ${missing.join(", ")}`];
  if (sure) return ["sure", "sure"];
  // Dropping a question matches no intent, so there is nothing to be sure of.
  return ["unsure", intent || status === "escalated" ? "not sure" : ""];
}
