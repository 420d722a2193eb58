// A workflow's results as tags: "order" is a step's output, and "order.items.0.name" a field of it.

import { dumps, loads, Numeral } from "../json.js";
import { rstrip } from "../python.js";

/** @param {string} tag */
const resultOf = (tag) => tag.split(".")[0];

/** A result cannot be used where the author has put it. */
export class ResultError extends Error {
  /** @param {string} tag */
  constructor(tag) {
    super(`The result "${resultOf(tag)}" has no "${tag.slice(resultOf(tag).length + 1)}".`);
    this.result = resultOf(tag);
  }
}

export class Results {
  /** The results that were read before their steps have run. @type {Set<string>} */
  awaited = new Set();
  #names;
  #outputs;

  /**
   * @param {string[]} names
   * @param {Map<string, string>} outputs
   */
  constructor(names, outputs) {
    this.#names = names;
    this.#outputs = outputs;
  }

  /** @param {string} tag */
  has(tag) {
    return this.#names.includes(resultOf(tag));
  }

  /** A field that is absent is an error, since a sentence with a gap in it would mislead. @param {string} tag */
  text(tag) {
    const value = this.value(tag);
    if (value === null) throw new ResultError(tag);
    return asText(value);
  }

  /** @param {string} tag */
  value(tag) {
    const [name, ...fields] = tag.split(".");
    const output = this.#outputs.get(name);
    if (output !== undefined) return fields.length ? fields.reduce(fieldOf, loads(output)) : rstrip(output, "\n");
    this.awaited.add(name);
    return `<${tag}>`;
  }
}

/** @type {(value: any, field: string) => any} */
const fieldOf = (value, field) => {
  if (value instanceof Map) return value.get(field) ?? null;
  if (!Array.isArray(value)) return null;
  if (field === "length") return value.length;
  return /^[-+]?\d+$/.test(field) ? (value.at(Number(field)) ?? null) : null;
};

/** Numbers keep their digits, so that a price stays 9.50. @type {(value: any) => string} */
const asText = (value) => {
  const isFlat = Array.isArray(value) && !value.some((item) => Array.isArray(item) || item instanceof Map);
  if (isFlat) return value.map(asText).join(", ");
  if (value instanceof Numeral && !value.isWhole) return value.digits;
  return typeof value === "string" ? value : dumps(value);
};
