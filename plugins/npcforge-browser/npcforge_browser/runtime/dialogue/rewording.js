// Reading an order again with an everyday verb: "enumerate the files" as "list the files".

import { lacksAValue } from "../index/intent.js";
import { TIE_RATIO } from "../matching/request.js";
import { range, round, setDefault } from "../python.js";
import { GRAMMAR, IGNORABLE, Utterance } from "../text/utterance.js";
import { shortOfSure } from "./understanding.js";

/**
 * @import { Candidate, Situation } from "../matching/request.js"
 * @import { Mind, Verdict } from "./understanding.js"
 */

const [LONGEST_VERB, LONGEST_ORDER] = [4, 16];
const TRUST = 0.88;

/**
 * The reworded request must be explained in full, and by one intent only. The match is never sure.
 * @type {(mind: Mind, order: Utterance, situation: Situation) => Verdict | null}
 */
export const withAPlainVerb = (mind, order, situation) => {
  /** @type {Map<string, Candidate>} */
  const byIntent = new Map();
  for (const { verb, plain, text } of rewordings(order)) {
    const {
      reason,
      picks: [pick],
    } = mind.understand(new Utterance(text, order.language, order.budget), situation);
    if (reason || !isPlain(mind, pick, order)) continue;
    const confidence = round(Math.min(pick.confidence * TRUST, shortOfSure(mind.config)), 4);
    const corrections = new Map(pick.corrections).set(verb, plain);
    setDefault(byIntent, pick.intent, () => ({ ...pick, status: "probabilistic match", confidence, corrections }));
  }
  const best = Math.max(0, ...[...byIntent.values()].map((pick) => pick.confidence));
  const picks = [...byIntent.values()].filter((pick) => pick.confidence >= TIE_RATIO * best);
  return picks.length && best >= mind.config.threshold
    ? { reason: picks.length > 1 ? "ambiguous" : null, picks }
    : null;
};

/** The longest listed verb that opens the order, each of its everyday ones, and the order with that. @param {Utterance} order */
function rewordings(order) {
  const {
    tokens,
    language: { plainVerbs },
  } = order;
  const [start = 0] = order.without(IGNORABLE);
  const end = range(start + 1, Math.min(start + LONGEST_VERB + 1, tokens.length)).findLast((each) =>
    plainVerbs.has(order.key(start, each)),
  );
  if (!end || tokens.length > LONGEST_ORDER || tokens[start].quoted) return [];
  const [verb, rest] = [order.source(start, end), order.text.slice(tokens[end - 1].end)];
  return (plainVerbs.get(order.key(start, end)) ?? []).map((plain) => ({ verb, plain, text: plain + rest }));
}

/** A loose verb and a bare word together are too little. @type {(mind: Mind, pick: Candidate, order: Utterance) => boolean} */
const isPlain = (mind, pick, order) => {
  const [intent, guesses] = [mind.intent(pick), pick.guessed.length];
  const namesSomething = !order.isOnlyWords() || order.without(GRAMMAR).length > 2 + guesses;
  return (
    intent.hasTools && !lacksAValue(intent, pick.slots) && !pick.unexplained.length && (namesSomething || !guesses)
  );
};
