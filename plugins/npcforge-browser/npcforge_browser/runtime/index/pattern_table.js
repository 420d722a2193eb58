// Finding the few patterns that a message could match. Each needs one word from each of some groups.

import { toMap } from "../python.js";

/**
 * @typedef {{kind: "gap", slot: string, type: string, strict: boolean}} Gap
 * @typedef {{kind: "series" | "choice" | "any order", parts: Node[]}} Group
 * @typedef {Gap | Group | {kind: "words", keys: string[]} | {kind: "rule", name: string} | {kind: "maybe", part: Node}} Node
 */

export class PatternTable {
  #flags;
  #groups;

  /**
   * The groups of all the patterns are numbered in one row, with a flag after each pattern's last.
   * @param {{nodes: Node[], order: number[], flags: number[], groups: Record<string, number[]>}} table
   */
  constructor({ nodes, order, flags, groups }) {
    this.nodes = nodes;
    /** Each pattern's place in the order of their sources, which settles a tie. */
    this.order = order;
    this.#flags = flags;
    this.#groups = toMap(groups);
  }

  /** The numbers of the patterns whose needs `words` meet. @param {Iterable<string>} words */
  possible(words) {
    const met = new Uint8Array(this.#flags.at(-1) ?? 0);
    for (const word of words) {
      for (const place of this.#groups.get(word) ?? []) met[place] = 1;
    }
    const numbers = [];
    for (let number = 0, place = 0; number < this.#flags.length; place = this.#flags[number++] + 1) {
      while (met[place]) place++;
      if (place === this.#flags[number]) numbers.push(number);
    }
    return numbers;
  }
}
