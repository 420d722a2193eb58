// Numbers, sizes and durations, in digits or in words.

import { fixed, isDigits, regex, rstrip, sum, toFloat } from "../python.js";

/**
 * @import { Utterance } from "./utterance.js"
 * @typedef {[end: number, digits: string]} Quantity
 */

const DIGITS = /^([-+]?)[$€£¥#]?(?:(\d{1,3}(?:,\d{3})+(?:\.\d+)?)|(\d+(?:\.\d+|,\d\d?)?|\.\d+))[%°€]?$/;
const ATTACHED_UNIT = regex(/(\d{1,15}(?:\.\d{1,9})?)-?([^\W\d]+)/g);
const LONGEST_AMOUNT = 18;
const MOST_TERMS = 4;
const MOST_NUMBER_WORDS = 16;

/** Each number that begins at a token, the longest last. @type {(utterance: Utterance, start: number) => Quantity[]} */
export const numbersAt = (utterance, start) => {
  if (utterance.direction(start) !== "minus" || start + 1 >= utterance.tokens.length) return unsigned(utterance, start);
  return unsigned(utterance, start + 1)
    .filter(([, digits]) => isDigits(digits[0]))
    .map(([end, digits]) => [end, `-${digits}`]);
};

/** @type {(utterance: Utterance, start: number) => Quantity[]} */
const unsigned = (utterance, start) => {
  const token = utterance.tokens[start];
  if (token.quoted) return [];
  const found = DIGITS.exec(token.key);
  if (!found) return speltNumbers(utterance, start);
  const [, sign, grouped, ungrouped] = found;
  const digits = sign + (grouped ? grouped.replaceAll(",", "") : ungrouped.replace(",", ".")).replace(/^\./, "0.");
  const scale = utterance.language.numbers.get(utterance.key(start + 1, start + 2)) ?? 0;
  const isScaled = scale >= 100 && scale % 100 === 0 && digits.length <= LONGEST_AMOUNT;
  return [isScaled ? [start + 2, plain(Number(digits) * scale)] : [start + 1, digits]];
};

/** "twenty and five" may be one number or two, so it gives both. @type {(utterance: Utterance, start: number) => Quantity[]} */
const speltNumbers = (utterance, start) => {
  const { tokens, language } = utterance;
  const spelling = new Spelling();
  /** @type {Quantity[]} */
  const found = [];
  let end = start;
  for (let position = start; position < Math.min(start + MOST_NUMBER_WORDS, tokens.length); position++) {
    const [token, before, followsAWord] = [tokens[position], spelling.digits, end === position && position > start];
    if (followsAWord && utterance.direction(position) === "and") {
      found.push([end, before]);
      continue;
    }
    const isAttached = position > start && tokens[position - 1].end === token.start;
    const values = token.key.split("-").map((part) => language.numbers.get(part));
    if (token.quoted || !values.every((value) => value !== undefined && spelling.take(value, isAttached))) {
      return followsAWord ? [...found, [end, before]] : found;
    }
    end = position + 1;
  }
  return [...found, [end, spelling.digits]];
};

class Spelling {
  #total = 0;
  #group = 0;
  #room = Infinity;
  #lastScale = Infinity;

  get digits() {
    return String(this.#total + this.#group);
  }

  /**
   * Add the next word, unless it starts another number, as the "five" of "two five" does.
   * @param {number} word
   * @param {boolean} isAttached
   */
  take(word, isAttached) {
    if (word === 10 && isAttached && this.#group % 10) {
      [this.#group, this.#room] = [this.#group + (this.#group % 10) * 9, 10];
    } else if (word === 100 && this.#group < 100) {
      [this.#group, this.#room] = [(this.#group || 1) * 100, 100];
    } else if (word > 100 && word < this.#lastScale && word % 1000 === 0) {
      this.#total += (this.#group || 1) * word;
      [this.#group, this.#room, this.#lastScale] = [0, 1000, word];
    } else if (word < Math.min(this.#room, 100)) {
      [this.#group, this.#room] = [this.#group + word, word >= 10 && word % 10 === 0 ? 10 : 0];
    } else {
      return false;
    }
    return true;
  }
}

/**
 * The totals of "10MB", "half an hour" or "1 hour and 30 minutes", in the base unit.
 * @type {(utterance: Utterance, first: number, units: Map<string, number>) => Quantity[]}
 */
export const amountsAt = (utterance, first, units) => {
  /** @type {Quantity[]} */
  const found = [];
  let [start, total] = [first, 0];
  while (found.length < MOST_TERMS && start < utterance.tokens.length) {
    const term = termAt(utterance, start, units);
    if (!term) break;
    [start, total] = [term.end, total + term.amount];
    if (isAndAHalf(utterance, start)) [start, total] = [start + 3, total + term.unit / 2];
    found.push([start, plain(total)]);
    start += Number(utterance.direction(start) === "and");
  }
  return found;
};

/**
 * @param {Utterance} utterance
 * @param {number} start
 * @param {Map<string, number>} units
 */
function termAt(utterance, start, units) {
  const [{ key }, direction] = [utterance.tokens[start], utterance.direction(start)];
  if (key && !key.replace(ATTACHED_UNIT, "")) {
    const terms = [...key.matchAll(ATTACHED_UNIT)].map(([, count, unit]) => [
      toFloat(count) ?? 0,
      units.get(unit) ?? 0,
    ]);
    const amount = sum(terms.map(([count, unit]) => count * unit));
    return terms.every(([, unit]) => unit) ? { end: start + 1, amount, unit: 0 } : null;
  }
  let counts = unsigned(utterance, start);
  if (direction === "one") counts = [[start + 1, "1"]];
  if (direction === "half") counts = [[start + 1 + Number(utterance.direction(start + 1) === "one"), "0.5"]];
  for (let [end, count] of counts) {
    if (isAndAHalf(utterance, end) && isDigits(count)) [end, count] = [end + 3, `${count}.5`];
    for (const length of [2, 1]) {
      const unit = end + length <= utterance.tokens.length && units.get(utterance.key(end, end + length));
      if (unit && count.length <= LONGEST_AMOUNT && !count.startsWith("-")) {
        return { end: end + length, amount: Number(count) * unit, unit };
      }
    }
  }
  return null;
}

/** @type {(utterance: Utterance, start: number) => boolean} */
const isAndAHalf = (utterance, start) =>
  ["and", "one", "half"].every((word, step) => utterance.direction(start + step) === word);

/** @param {number} number */
const plain = (number) => rstrip(rstrip(fixed(number, 6), "0"), ".");
