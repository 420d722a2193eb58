// The five sentiment counters, and the emoji that they earn.

import { Role } from "../text/language.js";

/** @import { Utterance } from "../text/utterance.js" */

const COUNTERS = {
  expletives: Role.EXPLETIVES,
  interjections: Role.INTERJECTIONS,
  thanking_words: Role.THANKING_WORDS,
  encouraging_words: Role.ENCOURAGING_WORDS,
  discouraging_words: Role.DISCOURAGING_WORDS,
};

/** With no utterance they are all zero. @param {Utterance} [utterance] */
export const countedIn = (utterance) =>
  Object.fromEntries(Object.entries(COUNTERS).map(([name, role]) => [name, utterance?.longest(role).length ?? 0]));

/** @param {Record<string, number>} sentiment */
export function emojiFor(sentiment) {
  const [swearing, surprise, thanks, praise, scorn] = Object.keys(COUNTERS).map((name) => sentiment[name]);
  if (swearing && !scorn && !thanks) return graded("😒😔😞😨😱", swearing);
  if (scorn && !thanks) return graded("😠😤😪😭😵", scorn);
  if (swearing) return scorn ? "😡" : "🤨";
  if (thanks || praise) return graded("😁😃😆😜😘", Math.min(...[thanks, praise].filter(Boolean)));
  return surprise ? graded("😏😒🧐😲😵", surprise) : "😑";
}

/** @type {(faces: string, count: number) => string} */
const graded = (faces, count) => [...faces].slice(0, count).at(-1) ?? "";
