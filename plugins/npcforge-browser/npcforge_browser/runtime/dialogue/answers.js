// Writing the reply to one piece of a message, and joining the replies to several.

import { canDoWith, openingProhibition } from "../index/intent.js";
import { isASetOfFiles } from "../matching/referents.js";
import { candidateOf } from "../matching/request.js";
import { maxBy, round } from "../python.js";
import { SEPARATOR } from "../text/formats.js";
import { rendered } from "./calls.js";
import { plainDescription, Renderer } from "./rendering.js";
import { MOST_REFERENTS, withVariables } from "./state.js";
import { isSure } from "./understanding.js";
import { Step, steps } from "./workflow.js";

/**
 * @import { Environment, Reply as WholeReply, Status } from "../../npc.js"
 * @import { Dataset } from "../index/dataset.js"
 * @import { Intent } from "../index/intent.js"
 * @import { Candidate, Referent } from "../matching/request.js"
 * @import { Utterance } from "../text/utterance.js"
 * @import { State } from "./state.js"
 * @import { Verdict } from "./understanding.js"
 * @typedef {Omit<WholeReply, "npc" | "emoji" | "sentiment" | "state">} Reply
 * @typedef {{dataset: Dataset, state: State, environment: Environment}} Moment
 */

const WEAKEST_FIRST = ["probabilistic match", "template match", "context match", "exact match"];
const RISKS = ["read", "change", "destroy"];

/** @type {(response: string, status: string, fields?: Partial<Reply>) => Reply} */
export const replyOf = (response, status, fields) => ({
  response,
  status: /** @type {Status} */ (status),
  confidence: 0,
  intent: null,
  reason: null,
  slots: {},
  missing: [],
  unexplained: [],
  sure: false,
  risk: "read",
  permission: "ask",
  tools: [],
  description: "",
  thinking: null,
  related: [],
  calls: [],
  ...fields,
});

/** Answer with an intent, or ask for the first value that it lacks. @type {(moment: Moment, pick: Candidate) => {reply: Reply, state: State}} */
export const answer = (moment, pick) => {
  const intent = moment.dataset.intent(pick.intent);
  const missing = missingSlots(intent, pick);
  const slots = withDefaults(intent, pick.slots, missing);
  const shown = [...slots].map(([name, value]) => [
    name,
    intent.slots.get(name)?.many ? value.replaceAll(SEPARATOR, ", ") : value,
  ]);
  const reply = replyOf("", pick.status, {
    confidence: round(pick.confidence, 4),
    intent: intent.id,
    slots: Object.fromEntries(shown),
    missing,
    unexplained: [...pick.unexplained],
    risk: intent.risk,
  });
  let renderer = new Renderer({ ...moment, intent, slots });
  if (missing.length) {
    const own = renderer.prose(intent.slots.get(missing[0])?.ask ?? "");
    return {
      reply: { ...reply, response: own || phrase(moment, "ask_value", { slot: missing[0] }) },
      state: moment.state,
    };
  }

  // A workflow's `set` waits for its steps, since they may be the very check that allows it.
  const state = withVariables(after(moment, intent, pick), intent.is_a_workflow ? {} : renderer.assigned());
  const scene = { ...moment, intent, slots, state };
  if (intent.assignments.length) renderer = new Renderer(scene);
  const response = renderer.oneOf(intent.replies);
  reply.thinking = renderer.oneOf(intent.thinking) || null;
  reply.description = renderer.prose(intent.description);
  const tools = intent.tools?.map((tool) => rendered(renderer, tool));
  reply.tools = tools ? [tools.map((tool) => tool.shown)] : [];
  reply.calls = tools?.map((tool) => tool.call) ?? [];
  const destroysUnseen = intent.risk === "destroy" && reply.calls.some((call) => call.waits_for.length);
  reply.sure = isSure(pick, intent, moment.dataset.config) && !destroysUnseen;
  reply.permission = reply.sure ? intent.permission : "ask";
  if (!intent.is_a_workflow) reply.response = response;
  else for (const [position, call] of reply.calls.entries()) steps.set(call, new Step(scene, position));
  return { reply, state };
};

/** @type {(moment: Moment, verdict: Verdict, offered: Candidate[]) => Reply} */
export const refuse = (moment, { reason, picks }, offered) => {
  const related = offered.map((pick) => suggestion(moment.dataset.intent(pick.intent)));
  const unexplained = reason === "blocked" ? [...picks[0].objections] : [];
  const choices = related.map((each, at) => `${at + 1}) ${each.input[0]}`).join(" ");
  let response;
  if (reason === "ambiguous") response = phrase(moment, "which_one", { choices });
  else if (unexplained.length) response = phrase(moment, "not_understood", { words: unexplained.join(", ") });
  else response = phrase(moment, related.length ? "related" : "unknown");
  return replyOf(response, "rejected", { reason, related, unexplained });
};

/**
 * What a rejection lets the user choose from. A suggestion keeps no value of a piece that was not understood.
 * @type {(dataset: Dataset, verdict: Verdict, utterance: Utterance) => Candidate[]}
 */
export const offers = ({ config }, { reason, picks }, utterance) => {
  if (reason === "ambiguous") return picks;
  return openingProhibition(utterance).length
    ? []
    : picks.slice(0, config.suggestions).map((pick) => candidateOf(pick.intent, 1));
};

/** One of the engine's own lines, in the NPC's words. @type {(moment: Moment, id: string, values?: Record<string, string>) => string} */
export const phrase = (moment, id, values = {}) => {
  const intent = { id, description: "", category: "", slots: new Map(), tools: null, assignments: [] };
  return new Renderer({ ...moment, intent, slots: new Map(Object.entries(values)) }).tag(id);
};

/** A composite message is as weak as its weakest piece and as strict as its strictest. @type {(replies: Reply[]) => Reply} */
export const combine = (replies) => {
  const last = replies[replies.length - 1];
  return {
    ...last,
    response: replies
      .map((each) => each.response)
      .filter(Boolean)
      .join(" "),
    description: replies
      .map((each) => each.description)
      .filter(Boolean)
      .join(" "),
    status: (maxBy(replies, (each) => -WEAKEST_FIRST.indexOf(each.status)) ?? last).status,
    confidence: Math.min(...replies.map((each) => each.confidence)),
    unexplained: replies.flatMap((each) => each.unexplained),
    sure: replies.every((each) => each.sure),
    risk: (maxBy(replies, (each) => RISKS.indexOf(each.risk)) ?? last).risk,
    permission: replies.every((each) => each.permission === "yolo") ? "yolo" : "ask",
    tools: replies.flatMap((each) => each.tools),
    calls: replies.flatMap((each) => each.calls),
  };
};

/** @type {(intent: Intent, pick: Candidate) => string[]} */
const missingSlots = (intent, { slots, guessed }) => {
  const missing = [...intent.slots]
    .filter(([name, slot]) => !slots.has(name) && (slot.required || guessed.includes(name)))
    .map(([name]) => name);
  return canDoWith(intent, [...slots.keys(), ...missing]) ? missing : [...missing, intent.requires_one_of[0]];
};

/** @type {(intent: Intent, given: Map<string, string>, missing: string[]) => Map<string, string>} */
const withDefaults = (intent, given, missing) => {
  const slots = new Map(given);
  for (const [name, slot] of intent.slots) {
    if (slot.default !== null && !slots.has(name) && !missing.includes(name)) slots.set(name, slot.default);
  }
  // In NDF 0.0, "content" is another name for the slot "string".
  const content = intent.slots.has("content") ? undefined : slots.get("string");
  return content === undefined ? slots : slots.set("content", content);
};

/** @param {Intent} intent */
const suggestion = (intent) => ({
  id: intent.id,
  category: intent.category,
  description: plainDescription(intent),
  input: [intent.wording.phrase],
});

/** @type {(moment: Moment, intent: Intent, pick: Candidate) => State} */
const after = ({ dataset, state }, intent, pick) => {
  const named = referentsIn(dataset, intent, pick).reverse();
  // After "find *.log older than a week", "them" is neither every *.log nor some earlier wildcard.
  const alone = named.length === 1 && pick.slots.size === 1 ? named : [];
  const referents = [...named, ...state.referents].filter(
    (each) => !pick.slots.size || alone.includes(each) || !isASetOfFiles(each),
  );
  const distinct = new Map(
    referents.map((each) => [JSON.stringify([each.slot, each.type, each.family, each.value]), each]),
  );
  const context = { keep: state.context, open: intent.id, close: "" }[intent.context];
  return { ...state, context, referents: [...distinct.values()].slice(0, MOST_REFERENTS) };
};

/** Free text and flags are nothing to refer to. @type {(dataset: Dataset, intent: Intent, pick: Candidate) => Referent[]} */
const referentsIn = (dataset, intent, { slots }) =>
  [...intent.slots].flatMap(([slot, { types, values, many }]) => {
    const given = slots.get(slot);
    if (given === undefined || !(types.length || values.length)) return [];
    const { free, family } = dataset.slotType(intent, slot);
    return free
      ? []
      : (many ? given.split(SEPARATOR) : [given]).map((value) => ({ slot, type: types[0] ?? "", family, value }));
  });
