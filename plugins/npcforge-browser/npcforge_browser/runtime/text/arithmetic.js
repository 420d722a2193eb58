// Sums as people type or say them, rewritten for a calculator.

import { count } from "../python.js";
import { numbersAt } from "./quantities.js";

/**
 * @import { Quantity } from "./quantities.js"
 * @import { Utterance } from "./utterance.js"
 */

const MOST_TOKENS = 48;
const LONGEST_OPERATOR = 5;
const SYMBOLS = /^[-+*/^().,\dx×÷]{1,80}$/;
const TERM = String.raw`[-(]*(?:\d+(?:\.\d+)?|\.\d+)\)*`;
const SUM = new RegExp(`^${TERM}(?:[-+*/^]${TERM})+$`);
const DATE = /\d{4}-\d\d-\d\d|\d\d?\/\d\d?\/\d{4}/;
const THOUSANDS = /(?<=\d),(?=\d{3}(?!\d))/g;

/** Each sum that begins at a token. @type {(utterance: Utterance, start: number) => Quantity[]} */
export const sumsAt = (utterance, start) => {
  /** Tokens lose the brackets around them. @type {(bracket: string, position: number) => string} */
  const brackets = (bracket, position) => bracket.repeat(count(utterance.gapBefore(position), bracket));
  /** @type {Quantity[]} */
  const found = [];
  const parts = [];
  for (let position = start; position < Math.min(utterance.tokens.length, start + MOST_TOKENS); ) {
    const next = step(utterance, position);
    if (!next) break;
    parts.push(brackets("(", position), next[1], brackets(")", next[0]));
    position = next[0];
    const written = parts.filter(Boolean).join(" ");
    if (isASum(written)) found.push([position, written.replaceAll("( ", "(").replaceAll(" )", ")")]);
  }
  return found;
};

/** @type {(utterance: Utterance, position: number) => Quantity | null} */
const step = (utterance, position) => {
  const { key } = utterance.tokens[position];
  for (let end = Math.min(position + LONGEST_OPERATOR, utterance.tokens.length); end > position; end--) {
    const operator = utterance.language.operators.get(utterance.key(position, end));
    if (operator) return [end, operator];
  }
  const number = numbersAt(utterance, position).at(-1);
  if (number) return key.endsWith("%") ? null : number;
  const squeezed = key.replaceAll(" ", "");
  if (!SYMBOLS.test(squeezed) || DATE.test(squeezed)) return null;
  return [position + 1, key.replace(THOUSANDS, "").replaceAll("**", "^").replace(/[x×]/g, "*").replaceAll("÷", "/")];
};

/** @param {string} written */
function isASum(written) {
  const isBalanced = count(written, "(") === count(written, ")");
  return isBalanced && !/[\d.] +[\d.]/.test(written) && SUM.test(written.replaceAll(" ", ""));
}
