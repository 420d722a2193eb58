// Python's ways with text, numbers and order, where JavaScript's differ.
// Offsets into a text are in UTF-16 units throughout the runtime. Lengths that decide something are in code points.

const SPACE = String.raw`\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000`;
/** @type {Record<string, string>} */
const CLASSES = { "\\w": String.raw`\p{L}\p{N}_`, "\\d": String.raw`\p{Nd}`, "\\s": SPACE };
/** @type {Record<string, string>} */
const SYMBOLS = { "[^\\W\\d]": String.raw`[\p{L}\p{Nl}\p{No}_]`, "\\S": `[^${SPACE}]`, ".": "[^\\n]", $: "(?=\\n?$)" };

/**
 * One of the engine's own regexes, with the meaning that Python gives to its classes, its dots and its "$".
 * @param {RegExp} written Only its source and its flags count.
 * @param {"search" | "whole"} [extent]
 */
export function regex(written, extent = "search") {
  const source = written.source.replace(/\[(?:\\.|[^\]\\])*\]|\\.|[.$]/g, (part) => {
    if (part in CLASSES) return `[${CLASSES[part]}]`;
    return SYMBOLS[part] ?? part.replace(/\\./g, (each) => CLASSES[each] ?? each);
  });
  return new RegExp(extent === "whole" ? `^(?:${source})$` : source, `${written.flags.replace("u", "")}u`);
}

const ONE_SPACE = regex(/\s/);

/** @param {string} text */
export const size = (text) => (isAscii(text) ? text.length : [...text].length);
/** @param {string} text */
export const isAscii = (text) => !/[\x80-\uffff]/.test(text);
/** @param {string} text */
export const isAlpha = (text) => /^\p{L}+$/u.test(text);
/** @param {string} text */
export const isAlnum = (text) => /^[\p{L}\p{N}]+$/u.test(text);
/** Of ASCII digits only. @param {string} text */
export const isDigits = (text) => /^\d+$/.test(text);
/** @param {string} text */
export const isLower = (text) => /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);

/** @param {string} text */
export function isTitle(text) {
  const runs = text.match(/\p{Cased}+/gu);
  return runs?.every((run) => /^[\p{Uppercase}\p{Lt}]\p{Lowercase}*$/u.test(run)) ?? false;
}

/** @param {string} text */
export function casefold(text) {
  if (isAscii(text)) return text.toLowerCase();
  return text.replace(/[^ı]/gu, (character) => {
    const upper = character.toLowerCase().toUpperCase();
    return /\p{Script=Cherokee}/u.test(upper) ? upper : Array.from(upper, (each) => each.toLowerCase()).join("");
  });
}

/**
 * @param {string} character
 * @param {string} [characters] White space, if not given.
 */
const isAmong = (character, characters) => (characters ? characters.includes(character) : ONE_SPACE.test(character));

/** @type {(text: string, characters?: string) => string} */
export const lstrip = (text, characters) => {
  let start = 0;
  while (start < text.length && isAmong(text[start], characters)) start++;
  return text.slice(start);
};

/** @type {(text: string, characters?: string) => string} */
export const rstrip = (text, characters) => {
  let end = text.length;
  while (end && isAmong(text[end - 1], characters)) end--;
  return text.slice(0, end);
};

/** @type {(text: string, characters?: string) => string} */
export const strip = (text, characters) => lstrip(rstrip(text, characters), characters);
/** @type {(text: string, separator: string) => string} */
export const afterLast = (text, separator) => text.slice(text.lastIndexOf(separator) + 1);
/** @type {(text: string, part: string) => number} */
export const count = (text, part) => text.split(part).length - 1;
/** @type {(text: string, endings: string[]) => boolean} */
export const endsWithAny = (text, endings) => endings.some((ending) => text.endsWith(ending));
/** The first code points. @type {(text: string, length: number) => string} */
export const head = (text, length) => [...text.slice(0, 2 * length)].slice(0, length).join("");

/**
 * UTF-8, in which a lone surrogate is written like any other code point.
 * @param {string} text
 */
export function encode(text) {
  const bytes = [];
  for (const character of text) {
    const code = character.codePointAt(0) ?? 0;
    const more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    bytes.push([0, 0xc0, 0xe0, 0xf0][more] | (code >> (6 * more)));
    for (let left = more - 1; left >= 0; left--) bytes.push(0x80 | ((code >> (6 * left)) & 0x3f));
  }
  return bytes;
}

/** @param {string} text */
export function crc32(text) {
  let remainder = -1;
  for (const byte of encode(text)) {
    remainder ^= byte;
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
  }
  return ~remainder >>> 0;
}

/**
 * What `float` makes of a text, or null where it raises.
 * @param {string} text
 */
export function toFloat(text) {
  const digits = strip(text.replace(/\p{Nd}/gu, digitValue)).replace(/(?<=\d)_(?=\d)/g, "");
  if (/^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(digits)) return Number(digits);
  if (/^[-+]?inf(?:inity)?$/i.test(digits)) return digits.startsWith("-") ? -Infinity : Infinity;
  return /^[-+]?nan$/i.test(digits) ? NaN : null;
}

/** Each script has its digits in a row, from zero. @param {string} digit */
function digitValue(digit) {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

/**
 * A number with that many decimals. An exact half goes to the even digit, where `toFixed` rounds it up.
 * @param {number} number
 * @param {number} decimals
 */
export function fixed(number, decimals) {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? "nan" : number < 0 ? "-inf" : "inf";
  if (Math.abs(number) >= 1e21) return `${BigInt(number)}.${"0".repeat(decimals)}`;
  const text = (Object.is(number, -0) ? "-" : "") + number.toFixed(decimals);
  const last = Number(text.at(-1));
  return last % 2 && Math.abs(number * 2 ** (decimals + 1)) % 2 === 1 ? text.slice(0, -1) + (last - 1) : text;
}

/** @type {(number: number, decimals: number) => number} */
export const round = (number, decimals) => (Number.isFinite(number) ? Number(fixed(number, decimals)) : number);
/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @type {(start: number, stop: number) => number[]} */
export const range = (start, stop) => {
  const numbers = [];
  for (let number = start; number < stop; number++) numbers.push(number);
  return numbers;
};

/** Where a range that is not empty stops. @param {number[]} positions */
export const stopOf = (positions) => positions[positions.length - 1] + 1;

/** @typedef {number | number[]} Key Lists of the same length compare item by item. */

/** @type {(one: Key, other: Key) => number} */
export const compare = (one, other) => {
  if (typeof one === "number" || typeof other === "number") return one < other ? -1 : Number(one > other);
  const at = one.findIndex((item, place) => item !== other[place]);
  return at < 0 ? 0 : one[at] - other[at];
};

/**
 * A stable sort into a new list.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => Key} key
 */
export function sortedBy(items, key) {
  const pairs = Array.from(items, (item) => ({ item, key: key(item) }));
  return pairs.sort((one, other) => compare(one.key, other.key)).map((pair) => pair.item);
}

/**
 * The first of the greatest.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => Key} key
 */
export function maxBy(items, key) {
  let best;
  for (const item of items) {
    const own = key(item);
    if (!best || compare(own, best.key) > 0) best = { item, key: own };
  }
  return best?.item;
}

/**
 * The map's value for `key`, which is made if it has none.
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => NoInfer<V>} make
 * @returns {V}
 */
export function setDefault(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return lookUp(map, key);
}

/**
 * The value of a key that the map is known to have.
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 */
export const lookUp = (map, key) => /** @type {V} */ (map.get(key));

/**
 * Users' words are never looked up in an object, which has "constructor" whoever made it.
 * @template V
 * @param {Record<string, V>} object
 */
export const toMap = (object) => new Map(Object.entries(object));

/**
 * `make`, remembering a bounded number of its answers.
 * @template V
 * @param {(key: string) => V} make
 * @returns {(key: string) => V}
 */
export function remembering(make) {
  /** @type {Map<string, V>} */
  const known = new Map();
  return (key) => {
    if (known.size > 8192) known.clear();
    return setDefault(known, key, () => make(key));
  };
}
