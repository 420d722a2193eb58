// The ways to write a value, as in a tag that ends with ":short".

import { afterLast, lstrip, regex, round, rstrip, toFloat, toMap } from "../python.js";

/** Between the values of a slot that takes many. */
export const SEPARATOR = "\0";
export const WORDS = "words";
const JOIN = "join ";
const DAY = 86400;
const AFTER_DIGITS = regex(/(?<=\d)[^\d.].*/g);
const EXTENSION = regex(/(?<=[^/.])(\.tar)?\.\w+$/g);
const PLAIN_COMMAND = regex(/[\w./][\w./+-]*( +[\w./:=@%+,-]+)*/, "whole");

/** @typedef {(text: string) => string | null} Format It gives null for a value that it cannot read. */

/** @type {(write: (number: number, text: string) => string | null) => Format} */
const numeric = (write) => (text) => {
  const number = toFloat(text);
  return number === null ? null : write(number, text);
};

/** @type {(number: number, suffix?: string) => string | null} */
const ceiling = (number, suffix = "") => (Number.isFinite(number) ? BigInt(Math.ceil(number)) + suffix : null);

/** @param {number} size */
function shortSize(size) {
  if (size && size % 1024 ** 3 === 0) return ceiling(size / 1024 ** 3, "G");
  return size && size % 1024 ** 2 === 0 ? ceiling(size / 1024 ** 2, "M") : ceiling(size / 1024, "k");
}

/** @param {number} unit */
const whole = (unit) => numeric((seconds) => ceiling(round(seconds / unit, 6)));
/** @type {(specials: RegExp) => Format} */
const escaped = (specials) => (text) => text.replace(specials, "\\$&").replaceAll("\n", "\\n");

const FORMATS = toMap(
  /** @type {Record<string, Format>} */ ({
    short: numeric(shortSize),
    find: numeric((size, text) => (size % 1024 !== 0 || size === 0 ? `${text}c` : shortSize(size))),
    milliseconds: whole(0.001),
    minutes: whole(60),
    hours: whole(3600),
    days: whole(DAY),
    whole_days: numeric((seconds, text) => (seconds % DAY !== 0 ? "" : whole(DAY)(text))),
    digits: (text) => text.replace(AFTER_DIGITS, ""),
    name: (path) => afterLast(rstrip(path, "/"), "/"),
    stem: (path) => rstrip(path, "/").replace(EXTENSION, ""),
    extension: (text) => (text.includes("*") ? text : `*.${lstrip(text, ".")}`),
    lower: (text) => text.toLowerCase(),
    upper: (text) => text.toUpperCase(),
    regex: escaped(/[\\/.*[\]^$]/g),
    replacement: escaped(/[\\/&]/g),
    [WORDS]: (command) => (PLAIN_COMMAND.test(command) ? command.replace(/ +/g, SEPARATOR) : ""),
    several: (values) => (values.includes(SEPARATOR) ? "yes" : ""),
  }),
);

/** `names` may be several formats, as in "name:stem". @type {(value: string, names: string) => string} */
export const formatted = (value, names) => {
  let text = value;
  for (const name of value ? names.split(JOIN)[0].split(":").filter(Boolean) : []) {
    const next = FORMATS.get(name)?.(text) ?? null;
    if (next === null) break;
    text = next;
  }
  return text;
};

/** What the format "join or" puts between the values. @param {string} names */
export const joint = (names) => names.split(JOIN).slice(1).join(JOIN);
