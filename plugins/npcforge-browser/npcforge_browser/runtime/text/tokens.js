// Cutting a message into tokens that remember where they came from.

import { afterLast, casefold, isAlnum, isAscii, lstrip, regex, rstrip, size, strip } from "../python.js";
import { quotedSpans } from "./quotes.js";

/**
 * @typedef {object} Token
 * @property {string} text As it was typed, without its quotes.
 * @property {string} key `text` with case, accents and apostrophes folded away.
 * @property {number} start
 * @property {number} end
 * @property {boolean} quoted
 */

const CLOSING = ",.?!;:…，。？！；：、";
const OPENING = ",;¿¡…";
const CHUNK = regex(/[^\s，。？！；：、]+/g);
const WORD = /[0-9A-Za-z\xaa\xb5\xba\xc0-\u1fff\u2070-\u2fff\u3005-\u{10ffff}]+[+#]{0,2}/gu;
const SIGNIFICANT = regex(/(?<!\S)(?:-[a-z]*[A-Z]|[$#@%&*][?!]|[?!;.:](?=\s+\S))/g);
const INNER_APOSTROPHE = regex(/(?<=\w)'(?=\w)/g);
/** Chinese and Japanese have no spaces, so each of their characters is a token. */
const UNSPACED = /([\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\u{20000}-\u{3ffff}])/u;

/** @param {string} text */
export function fold(text) {
  return casefold((isAscii(text) ? text : withPlainMarks(text)).replace(INNER_APOSTROPHE, ""));
}

/** @param {string} text */
function withPlainMarks(text) {
  const bare = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return bare
    .replace(/[’‘ʼ]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐‑–—]/g, "-")
    .normalize("NFC");
}

/** @param {string} message */
export function tokenize(message) {
  /** @type {Token[]} */
  const tokens = [];
  let position = 0;
  for (const { start, end, text } of quotedSpans(message)) {
    tokens.push(...plainTokens(message, position, start), { text, key: fold(text), start, end, quoted: true });
    position = end;
  }
  return [...tokens, ...plainTokens(message, position, message.length)];
}

/** What is left of a phrase without its case, accents, spacing and sentence punctuation. @param {string} text */
export const phraseKey = (text) =>
  tokenize(text)
    .map((token) => token.key)
    .join(" ") || strip(text);

/** Two inputs are the same if these are. @type {(text: string, key?: string) => string} */
export const inputKey = (text, key) =>
  [(key ?? phraseKey(text)) || strip(text), ...(text.match(SIGNIFICANT) ?? [])].join(" ");

/** The runs of letters and digits in a token. @type {(key: string) => string[]} */
export const wordsOf = (key) => (isAlnum(key) ? [key] : (key.match(WORD) ?? []));

/** @type {(message: string, from: number, to: number) => Token[]} */
const plainTokens = (message, from, to) => {
  const tokens = [];
  for (const chunk of message.slice(from, to).matchAll(CHUNK)) {
    const afterQuote = chunk.index === 0 && from > 0;
    let offset = from + chunk.index;
    for (const part of chunk[0].split(UNSPACED)) {
      const opened = withoutOpening(part);
      const [text, start] = [withoutClosing(opened), offset + part.length - opened.length];
      if (text && !(afterQuote && !strip(text, ".)"))) {
        tokens.push({ text, key: fold(text), start, end: start + text.length, quoted: false });
      }
      offset += part.length;
    }
  }
  return tokens;
};

/** @param {string} chunk */
function withoutOpening(chunk) {
  const text = lstrip(chunk, OPENING);
  if (!text.startsWith("(")) return text;
  return !text.includes(")") || text.indexOf(")") === rstrip(text, CLOSING).length - 1 ? text.slice(1) : text;
}

/** @param {string} chunk */
function withoutClosing(chunk) {
  const lastStep = rstrip(chunk, CLOSING.replace(".", ""));
  if ([".", ".."].includes(afterLast(lastStep, "/"))) return lastStep;
  if (chunk.includes("/") && /^[?.]{2,}$/.test(afterLast(chunk, "/"))) return chunk;
  const text = rstrip(chunk, CLOSING);
  return text.endsWith(")") && !text.includes("(") && size(text) > 2 ? rstrip(text.slice(0, -1), CLOSING) : text;
}
