// An intent, with how it is worded.

import { Role } from "../text/language.js";

/**
 * @import { Utterance } from "../text/utterance.js"
 *
 * @typedef {object} Slot
 * @property {string[]} types
 * @property {[string, string][]} values
 * @property {string | null} default
 * @property {string} ask
 * @property {boolean} required
 * @property {number[]} phrases Their numbers in the dataset's table of phrases.
 * @property {boolean} many
 *
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} authored As JSON text.
 * @property {string | null} arguments As JSON text, or null if they were authored as text that is no JSON object.
 * @property {string} result Its `as`.
 * @property {string[]} on_failure
 *
 * @typedef {{before: Set<string>, after: Set<string>, strict: Set<string>, narrow: number}} Cues
 * @typedef {{stems: Set<string>, marks: Set<string>, keywords: Set<string>, cues: Map<string, Cues>, phrase: string}} Wording
 *
 * @typedef {object} Intent
 * @property {string} id
 * @property {number} number
 * @property {number} order Its place in the order of the ids, which settles a tie.
 * @property {string} description
 * @property {string} category
 * @property {string[]} counter_examples
 * @property {Map<string, Slot>} slots
 * @property {string[]} replies
 * @property {string[]} thinking
 * @property {Tool[] | null} tools Null when the key is absent, which a reply shows differently from an empty list.
 * @property {boolean} hasTools
 * @property {boolean} is_a_workflow
 * @property {boolean} acts Whether it does more than talk.
 * @property {"ask" | "yolo"} permission
 * @property {"read" | "change" | "destroy"} risk
 * @property {Record<string, any>} when
 * @property {number} strictness How many conditions `when` has.
 * @property {[string, any][]} assignments
 * @property {string} parent
 * @property {"keep" | "open" | "close"} context
 * @property {boolean} overlay
 * @property {string[]} requires_one_of
 * @property {boolean} wins_ties
 * @property {number} effect It is the same for intents that do the same.
 * @property {{requests: number[], sentences: number[]}} pieces Into how many its inputs split.
 * @property {Wording} wording
 */

export const FORBIDS = "(forbids)";
export const NEGATES = "(negates)";
export const ALWAYS_NEGATES = "(always negates)";
export const ENQUIRES = "(enquires)";

/** @type {(fields: any, number: number) => Intent} */
export const readIntent = (fields, number) => {
  const [stems, marks, keywords, cues, phrase] = fields.wording;
  const wording = {
    stems: new Set(stems),
    marks: new Set(marks),
    keywords: new Set(keywords),
    cues: new Map(Object.entries(cues).map(([slot, sides]) => [slot, readCues(sides)])),
    phrase,
  };
  const [hasTools, strictness] = [fields.tools?.length > 0, Object.keys(fields.when).length];
  return { ...fields, number, slots: new Map(fields.slots), hasTools, strictness, wording };
};

/** @type {(sides: any) => Cues} */
export const readCues = ([before, after, strict, narrow = 0]) => ({
  before: new Set(before),
  after: new Set(after),
  strict: new Set(strict),
  narrow,
});

/** @type {(intent: Intent, slots: string[]) => boolean} */
export const canDoWith = ({ requires_one_of: needed }, slots) =>
  !needed.length || needed.some((name) => slots.includes(name));

/** @type {(intent: Intent, slots: Map<string, string>) => boolean} */
export const lacksAValue = (intent, slots) =>
  [...intent.slots].some(([name, slot]) => slot.required && !slots.has(name));

/** The word that stands for a value in an example. @param {string} family */
export const placeholder = (family) => `{${family}}`;

/** The positions of a "don't" with which the request opens, unless it only reports. @param {Utterance} utterance */
export function openingProhibition(utterance) {
  const opening = utterance.opening(Role.PROHIBITIONS);
  return utterance.roles[opening[opening.length - 1]] & Role.COMPLAINTS ? [] : opening;
}
