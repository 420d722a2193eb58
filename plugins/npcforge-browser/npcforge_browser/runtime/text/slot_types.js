// The kinds of value that a slot can take, built in or defined by an author.

import { Budget } from "../limits.js";
import { count, head, isAlpha, isAscii, isDigits, lookUp, range, regex, size, toMap } from "../python.js";
import { sumsAt } from "./arithmetic.js";
import { amountsAt, numbersAt } from "./quantities.js";
import { shapeOf, WORD } from "./shapes.js";
import { phraseKey } from "./tokens.js";
import { NEVER_A_VALUE } from "./utterance.js";

/**
 * @import { BoundedRegex } from "./bounded_regex.js"
 * @import { Language } from "./language.js"
 * @import { Quantity } from "./quantities.js"
 * @import { Utterance } from "./utterance.js"
 * @typedef {{end: number, value: string, evident: boolean}} Found A value that begins at some token.
 * @typedef {(utterance: Utterance, start: number) => Iterable<Found>} Finder
 *
 * @typedef {object} SlotType
 * @property {Finder} find
 * @property {string} family Types of one family can stand in for each other.
 * @property {boolean} [isAPath]
 * @property {boolean} [free] Whether it also takes any run of words.
 * @property {boolean} [short] Whether that run is a few words within one clause.
 */

const LONGEST_UNSPACED_NAME = 20;
const NONSENSE = ["qzxjwvk", "qzx", "q"];
const HOST = regex(/\w[\w.-]{0,252}/, "whole");
const ADDRESS = regex(/^(?:\w[\w+.-]*:\/\/|\w[\w-]*\.\w)/);
const IP_4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/;

/** Take a token by its shape. @type {(evident: string, possible?: string, valid?: (text: string) => boolean) => Finder} */
const oneToken = (evident, possible = "", valid = Boolean) => {
  const evidentShapes = evident.split(" ");
  const shapes = [...evidentShapes, ...possible.split(" ")];
  return (utterance, start) => {
    const { text, key, quoted } = utterance.tokens[start];
    const shape = quoted && !shapes.includes("quoted") ? shapeOf({ key, quoted: false }) : utterance.shapes[start];
    const fits = shapes.includes(shape) && valid(text) && (shape !== WORD || couldBeValue(utterance, start));
    return fits ? [{ end: start + 1, value: text, evident: quoted || evidentShapes.includes(shape) }] : [];
  };
};

/** A word such as "please" is a value only when it is announced. @type {(utterance: Utterance, position: number) => boolean} */
const couldBeValue = (utterance, position) =>
  !(utterance.roles[position] & NEVER_A_VALUE) ||
  (utterance.direction(position - 1) === "name" && position === utterance.tokens.length - 1);

/** In Chinese and Japanese a name is several tokens with no space between them, up to its extension. @type {Finder} */
const unspacedName = (utterance, start) => {
  const { tokens, text, roles } = utterance;
  if (isAscii(tokens[start].key) || tokens[start].quoted || roles[start]) return [];
  if (!head(text.slice(tokens[start].end), LONGEST_UNSPACED_NAME).includes(".")) return [];
  for (const end of range(start + 1, Math.min(start + LONGEST_UNSPACED_NAME, tokens.length))) {
    if (tokens[end].start !== tokens[end - 1].end) break;
    if (tokens[end].key.startsWith("."))
      return [{ end: end + 1, value: utterance.source(start, end + 1), evident: true }];
  }
  return [];
};

/** @type {Finder} */
const word = (utterance, start) =>
  [...WORD_TOKEN(utterance, start)].map((found) =>
    found.evident ? found : { ...found, value: utterance.language.possessor(found.value) || found.value },
  );

/** @type {Finder} */
const letter = ({ tokens }, start) => {
  const { text, quoted } = tokens[start];
  return size(text) === 1 && isAlpha(text) ? [{ end: start + 1, value: text, evident: quoted }] : [];
};

/** @type {(read: (utterance: Utterance, start: number) => Quantity[], valid?: (digits: string) => boolean) => Finder} */
const quantity =
  (read, valid = Boolean) =>
  (utterance, start) =>
    read(utterance, start)
      .filter(([, value]) => valid(value))
      .map(([end, value]) => ({ end, value, evident: true }));

/** @type {(utterance: Utterance, start: number) => Quantity[]} */
const sizesAt = (utterance, start) =>
  amountsAt(utterance, start, utterance.language.sizeUnits).map(([end, bytes]) => [end, bytes.split(".")[0]]);

/** @param {string} text */
function isIp(text) {
  if (!text.includes(":")) return IP_4.test(text);
  const address = text.replace(/%[^%/]+$/, "").replace(/[^:]*$/, (last) => (IP_4.test(last) ? "0:0" : last));
  const halves = address.split("::");
  const groups = halves.flatMap((half) => (half ? half.split(":") : []));
  const isWhole = halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
  return isWhole && groups.every((group) => /^[0-9a-f]{1,4}$/i.test(group));
}

/** @param {string} text */
const isHost = (text) => (text.includes(":") ? isIp(text) : HOST.test(text));
/** @param {string} digits */
const isPort = (digits) => isDigits(digits) && digits.length <= 5 && Number(digits) <= 65535;

const ANY_SHAPE = `${WORD} number quantity email ip host option glob path`;
const PATH_TOKEN = oneToken("path quoted", ANY_SHAPE);
const WORD_TOKEN = oneToken("quoted", `${WORD} number quantity email ip host path url`);
/** @type {SlotType} */
const PATH = {
  find: (utterance, start) => [...PATH_TOKEN(utterance, start), ...unspacedName(utterance, start)],
  family: "path",
  isAPath: true,
};
const QUOTED = { find: oneToken("quoted", "", () => true), family: "text" };
const TEXT = { ...QUOTED, free: true };
const IP = { find: oneToken("ip", "", isIp), family: "host" };

/** @type {Map<string, SlotType>} */
export const BUILT_IN = toMap({
  text: TEXT,
  term: { ...TEXT, short: true },
  command: TEXT,
  quoted: QUOTED,
  word: { find: word, family: "word" },
  letter: { find: letter, family: "word" },
  path: PATH,
  file: PATH,
  directory: PATH,
  glob: { find: oneToken("glob path quoted", ANY_SHAPE), family: "path", isAPath: true },
  pattern: { find: oneToken("glob path quoted", ANY_SHAPE), family: "path" },
  sum: { find: quantity(sumsAt), family: "sum" },
  number: { find: quantity(numbersAt), family: "number" },
  integer: { find: quantity(numbersAt, isDigits), family: "number" },
  port: { find: quantity(numbersAt, isPort), family: "number" },
  size: { find: quantity(sizesAt), family: "size" },
  duration: { find: quantity((said, start) => amountsAt(said, start, said.language.timeUnits)), family: "duration" },
  url: { find: oneToken("url host", "path ip", (text) => ADDRESS.test(text)), family: "url" },
  host: { find: oneToken("host ip", `${WORD} path`, isHost), family: "host" },
  ip: IP,
  email: { find: oneToken("email"), family: "email" },
  string: TEXT,
  filename: PATH,
  filesize: { find: oneToken("quantity number"), family: "size" },
  ip_address: IP,
});

/** A search in one token, which is then taken whole. @type {(name: string, expression: BoundedRegex) => SlotType} */
export const regexType = (name, expression) => {
  const namesake = BUILT_IN.get(name);
  const isSelective = !NONSENSE.some((nonsense) => expression.search(nonsense, new Budget()));
  /** @type {Finder} */
  const find = (utterance, start) => {
    const { text, quoted } = utterance.tokens[start];
    const couldFit = isSelective || name === "letter" || couldBeValue(utterance, start);
    const fits = (quoted && text && namesake?.isAPath) || (couldFit && expression.search(text, utterance.budget));
    return fits ? [{ end: start + 1, value: text, evident: isSelective || utterance.shapes[start] !== WORD }] : [];
  };
  return { find, family: namesake?.family ?? name };
};

/**
 * Take the listed phrases, each standing for its value, and whatever `otherwise` takes.
 * @type {(name: string, values: [string, string][], language: Language, otherwise?: SlotType) => SlotType}
 */
export const listedType = (name, values, language, otherwise) => {
  const byKey = new Map(values.map(([phrase, value]) => [phraseKey(phrase), value]));
  const stemmed = otherwise
    ? []
    : [...byKey].map(([key, value]) => ({ stems: key.split(" ").map(language.stem), value }));
  const byStems = new Map(stemmed.map(({ stems, value }) => [JSON.stringify(stems), value]));
  const longest = [...byKey.keys()].reduce((most, key) => Math.max(most, count(key, " ") + 1), 0);
  const openings = new Set([
    ...[...byKey.keys()].map((key) => key.split(" ")[0]),
    ...stemmed.map(({ stems }) => stems[0]),
  ]);

  /** @type {(utterance: Utterance, start: number) => Found[]} */
  const listedAt = (utterance, start) => {
    const { key, quoted } = utterance.tokens[start];
    if (!quoted && !openings.has(key) && !openings.has(utterance.stems[start])) return [];
    const ends = range(start + 1, Math.min(start + longest, utterance.tokens.length) + 1);
    /** @type {(table: Map<string, string>, keyTo: (end: number) => string) => Found[]} */
    const foundIn = (table, keyTo) =>
      ends
        .filter((end) => table.has(keyTo(end)))
        .map((end) => ({ end, value: lookUp(table, keyTo(end)), evident: true }));
    const listed = foundIn(byKey, (end) => utterance.key(start, end));
    if (listed.length || utterance.roles[start]) return listed;
    return foundIn(byStems, (end) => JSON.stringify(utterance.stems.slice(start, end)));
  };

  /** @type {(utterance: Utterance, start: number) => Found[]} */
  const find = (utterance, start) => {
    const others = [...(otherwise?.find(utterance, start) ?? [])];
    // Quotes ask for the text itself, if the slot can take that.
    const listed = others.length && utterance.tokens[start].quoted ? [] : listedAt(utterance, start);
    return [...listed, ...others.filter((found) => !listed.some(({ end }) => end === found.end))];
  };
  return { family: name, ...otherwise, find };
};
