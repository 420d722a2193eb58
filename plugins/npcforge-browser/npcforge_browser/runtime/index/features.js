// What similarity counts in a sentence, as integers. They are narrower than Python's, but sort alike.

import { crc32, remembering } from "../python.js";

export const FAMILY = 2 ** 50;
export const FAMILY_WEIGHTS = [1.0, 0.35, 0.3, 0.45];
export const LIGHT_WEIGHT = 0.4;
/** Unknown words are numbered past every real stem. */
export const FIRST_STRANGER = 2 ** 24;
const [ADJACENT, NEARBY, GRAM] = [FAMILY, 2 * FAMILY, 3 * FAMILY];
const STEMS = 2 ** 25;
const EDGE = STEMS - 1;
const WINDOW = 5;
const GRAM_LENGTH = 4;

/** In ascending order. @type {(words: string[], stems: number[]) => Float64Array} */
export const featureKeys = (words, stems) => {
  const keys = new Set([...stems, ...words.flatMap(gramKeys)]);
  for (let at = 0; at <= stems.length; at++) {
    const stem = stems[at] ?? EDGE;
    keys.add(ADJACENT + (stems[at - 1] ?? EDGE) * STEMS + stem);
    for (const other of stems.slice(at + 1, at + 1 + WINDOW)) {
      keys.add(NEARBY + Math.min(stem, other) * STEMS + Math.max(stem, other));
    }
  }
  return Float64Array.from(keys).sort();
};

const gramKeys = remembering((word) => {
  if (word.startsWith("{")) return [];
  const padded = [" ", ...[...word].slice(0, 40), " "];
  const length = Math.max(1, padded.length - GRAM_LENGTH + 1);
  return Array.from({ length }, (_, start) => GRAM + crc32(padded.slice(start, start + GRAM_LENGTH).join("")));
});
