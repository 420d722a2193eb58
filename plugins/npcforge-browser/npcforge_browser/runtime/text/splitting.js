// Splitting a message that asks for several things.

import { regex, strip } from "../python.js";
import { quotedSpans } from "./quotes.js";

const PUNCTUATION = regex(/\.\s|[\r\n;；)!?！？]/);
const ADDRESS = regex(/:\/\/\S*[^\s;!?]/g);
const BRACKETED = /\([^()\n]*\)/g;
const SEPARATORS = {
  requests: regex(/[\r\n]+|;(?=\s|$)|(?<=\s);|；|(?<!\S)\d{1,3}\)(?=\s|[^\W\d])/g),
  sentences: regex(/(?<![!?])[!?]+(?=\s)|(?<=[^\W\d]{2})[!?]+(?=[^\W\d]+\s)|[！？]+|;/g),
  statements: regex(/(?<![.!?])[.!?]+\s|[\r\n]/g),
};

/**
 * @param {string} text
 * @param {keyof typeof SEPARATORS} pieces
 */
export function split(text, pieces) {
  const found = [];
  let start = 0;
  for (const cut of PUNCTUATION.test(text) ? maskValues(text).matchAll(SEPARATORS[pieces]) : []) {
    found.push(text.slice(start, cut.index));
    start = cut.index + cut[0].length;
  }
  return [...found, text.slice(start)].map((piece) => strip(piece)).filter(Boolean);
}

/** Blank out quotes, URLs and brackets, whose punctuation separates nothing. @param {string} text */
function maskValues(text) {
  const units = text.split("");
  for (const { start, end } of quotedSpans(text)) units.fill("x", start, end);
  let masked = units.join("").replace(ADDRESS, blank);
  for (let depth = 0; depth < 4; depth++) masked = masked.replace(BRACKETED, blank);
  return masked;
}

/** @param {string} text */
const blank = (text) => "x".repeat(text.length);
