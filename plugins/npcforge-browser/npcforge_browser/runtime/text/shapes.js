// Telling a value from a word by its looks alone.

import { isAlpha, regex } from "../python.js";

export const WORD = "word";

// The first that fits wins.
const SHAPES = Object.entries({
  number: /[-+#]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?/,
  quantity: /\d+(?:\.\d+)?-?[a-z%°€]{1,12}(?:\d+[a-z]{1,3}){0,3}|[$€£¥]\d[\d.,]*/,
  url: /[a-z][a-z0-9+.-]{0,15}:\/\/\S+|www\.[\w-]+\.\S+/,
  email: /[\w.%+-]+@[\w-]+(?:\.[\w-]+)+/,
  ip: /\d{1,3}(?:\.\d{1,3}){3}|(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|[0-9a-f:]{0,35}::[0-9a-f:]{0,35}/,
  glob: /[^*?[]*[*?[].*/,
  host: /(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|dev|app|info|local|lan|internal|example|uk|de|eu)|localhost/,
  option: /--?\w.*/,
  path: /[~.].*|[^/]*\/.*|.*\.\w{1,10}/,
}).map(([name, written]) => ({ name, test: regex(written, "whole") }));

/** @param {{key: string, quoted: boolean}} token */
export function shapeOf({ key, quoted }) {
  if (quoted) return "quoted";
  if (isAlpha(key) && key !== "localhost") return WORD;
  return SHAPES.find((shape) => shape.test.test(key))?.name ?? WORD;
}
