// The exact matcher: the message is one of an intent's inputs, give or take case, punctuation and noise.

import { inputKey } from "../text/tokens.js";
import { IGNORABLE } from "../text/utterance.js";
import { assign } from "./assignment.js";
import { candidateOf } from "./request.js";
import { bestFits, isComplete } from "./template.js";
import { positionsOf } from "./values.js";

/**
 * @import { Intent } from "../index/intent.js"
 * @import { Candidate, Request } from "./request.js"
 */

/** @param {Request} request */
export function matchExactly(request) {
  const { utterance, tokens } = request;
  const whole = withInput(request, utterance.key());
  if (whole) return [exactCandidate(request, whole)];
  const kept = utterance.without(IGNORABLE);
  const intent =
    kept.length && kept.length < tokens.length && withInput(request, kept.map((at) => tokens[at].key).join(" "));
  if (!intent) return [];
  // In "say thanks", a template takes "thanks" as a value, so it is no noise.
  const inValues = bestFits(request)
    .filter(isComplete)
    .flatMap((fit) => fit.fillings.flatMap(positionsOf));
  return inValues.every((at) => kept.includes(at)) ? [exactCandidate(request, intent)] : [];
}

/** An open follow-up shadows any other intent. @type {(request: Request, words: string) => Intent | undefined} */
const withInput = (request, words) => {
  const key = inputKey(request.utterance.text, words);
  const intents = [request.situation.context, ""].flatMap((parent) => request.dataset.withInput(parent, key));
  return intents.find((intent) => request.allows(intent));
};

/** @type {(request: Request, intent: Intent) => Candidate} */
const exactCandidate = (request, intent) => {
  const candidate = candidateOf(intent.id, 1, { status: intent.parent ? "context match" : "exact match" });
  if (!intent.slots.size) return candidate;
  const { slots, guessed } = bestFits(request, intent).find(isComplete)?.candidate ?? assign(request, intent);
  return { ...candidate, slots, guessed };
};
