// JSON as Python reads and writes it: keys keep their order, and 2.0 is not 2.

import { toFloat } from "./python.js";

const SPACE = /[ \t\n\r]*/y;
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|-?Infinity|NaN|true|false|null/y;

/** A number with the digits that it was written in. */
export class Numeral {
  /** @param {string} digits */
  constructor(digits) {
    this.digits = digits;
    this.isWhole = /^-?\d+$/.test(digits);
  }
}

/**
 * Read the value that `text` begins with. Objects become maps, and numbers numerals.
 * @param {string} text
 * @returns {{value: any, end: number} | null}
 */
export function rawDecode(text) {
  let at = 0;
  /** @param {RegExp} token */
  const match = (token) => {
    token.lastIndex = at;
    const found = token.exec(text)?.[0] ?? "";
    at += found.length;
    return found;
  };
  /** @param {string} mark */
  const take = (mark) => {
    match(SPACE);
    return text[at] === mark && ++at > 0;
  };
  /** @param {string} mark */
  const expect = (mark) => {
    if (!take(mark)) throw new SyntaxError(`expected ${mark}`);
  };
  const restOfString = () => {
    const start = at - 1;
    while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
    return JSON.parse(text.slice(start, ++at));
  };
  /** @type {(closer: string, item: () => any) => any[]} */
  const items = (closer, item) => {
    if (take(closer)) return [];
    const found = [item()];
    while (take(",")) found.push(item());
    expect(closer);
    return found;
  };
  const pair = () => {
    expect('"');
    const key = restOfString();
    expect(":");
    return [key, value()];
  };
  /** @returns {any} */
  const value = () => {
    if (take("{")) return new Map(items("}", pair));
    if (take("[")) return items("]", value);
    if (take('"')) return restOfString();
    const scalar = match(SCALAR);
    return /^[-\dIN]/.test(scalar) ? new Numeral(scalar) : JSON.parse(scalar);
  };
  try {
    return { value: value(), end: at };
  } catch {
    return null; // it is malformed, or nested too deeply
  }
}

/** The value that is all of `text`, or null. @param {string} text */
export function loads(text) {
  const found = rawDecode(text);
  return found && /^[ \t\n\r]*$/.test(text.slice(found.end)) ? found.value : null;
}

/**
 * @param {any} value A plain JSON value, or what `loads` gave.
 * @returns {string}
 */
export function dumps(value) {
  if (value instanceof Numeral) return value.isWhole ? String(BigInt(value.digits)) : floatText(Number(value.digits));
  if (typeof value === "number") return Number.isInteger(value) ? String(BigInt(value)) : floatText(value);
  if (Array.isArray(value)) return `[${value.map(dumps).join(", ")}]`;
  if (typeof value === "string")
    return `"${value.replace(/[^ !#-[\]-\uffff]/g, (each) => JSON.stringify(each).slice(1, -1))}"`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${entries(value)
    .map(([key, part]) => `${dumps(key)}: ${dumps(part)}`)
    .join(", ")}}`;
}

/** @param {string} text JSON, which is returned with only ASCII in it. */
export function escaped(text) {
  return text.replace(/[\x7f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @param {number} number */
function floatText(number) {
  if (!Number.isFinite(number)) return String(number);
  if (number && (Math.abs(number) < 1e-4 || Math.abs(number) >= 1e16)) {
    return number.toExponential().replace(/(?<=e.)\d$/, "0$&");
  }
  return (Object.is(number, -0) ? "-" : "") + (Number.isInteger(number) ? number.toFixed(1) : number);
}

/**
 * What `loads` gave, as `JSON.parse` would have given it.
 * @param {any} value
 * @returns {any}
 */
export function plain(value) {
  if (value instanceof Map) return Object.fromEntries(entries(value).map(([key, part]) => [key, plain(part)]));
  if (value instanceof Numeral) return Number(value.digits);
  return Array.isArray(value) ? value.map(plain) : value;
}

/** @type {(value: object) => [string, any][]} */
const entries = (value) => (value instanceof Map ? [...value] : Object.entries(value));

/** An empty list or object is false. @param {any} value */
export function isTrue(value) {
  if (value instanceof Numeral) return Number(value.digits) !== 0;
  return value && typeof value === "object" ? entries(value).length > 0 : Boolean(value);
}

/**
 * A variable as a number, or null if it is none. One with no value is zero.
 * @param {any} value
 */
export function asNumber(value) {
  if (!isTrue(value)) return 0;
  return typeof value === "string" ? toFloat(value) : typeof value === "object" ? null : Number(value);
}

/** Whatever the order of their keys. @type {(one: any, other: any) => boolean} */
export const areEqual = (one, other) => {
  if (one === other || !one || !other || typeof one !== "object" || typeof other !== "object") return one === other;
  const [own, others] = [entries(one), new Map(entries(other))];
  return own.length === others.size && own.every(([key, part]) => areEqual(part, others.get(key)));
};
