// Searching with an author's regex, which Python has compiled, in a bounded number of steps.
// Every possible match is followed at once: the positions that some match has reached are the bits of one integer.

import { Budget } from "../limits.js";
import { range, setDefault, sum } from "../python.js";

/**
 * @typedef {{kind: "sequence" | "branch", parts: number[]}} Group
 * @typedef {{kind: "repeat", body: number, least: number, most: number}} Repeat
 * @typedef {{kind: "look", body: number, ahead: boolean, wanted: boolean}} Look
 * @typedef {{kind: "anchor", name: string, multiline: boolean, empty: boolean, set: number}} Anchor
 * @typedef {{kind: "character", set: number}} Character
 * @typedef {Group | Repeat | Look | Anchor | Character} Node It names its parts by their numbers. The last is the root.
 * @typedef {{nodes: Node[], approximate: boolean, needs_a_symbol: boolean}} Program
 */

const MOST_TRIES = 20_000;
const TRIES_PER_STEP = 200;

/**
 * @param {number[]} edges The code points at which a set begins and ceases to hold, in turn.
 * @param {string | undefined} character
 */
export function isInSet(edges, character) {
  const code = character?.codePointAt(0) ?? -1;
  return edges.findIndex((edge) => edge > code) % 2 === 1;
}

export class BoundedRegex {
  #program;
  #sets;

  /**
   * @param {Program} program
   * @param {number[][]} sets
   */
  constructor(program, sets) {
    this.#program = program;
    this.#sets = sets;
  }

  /**
   * Python leaves a search with few ways to backtrack to `re`, for a flat price. It has the same price here.
   * @param {string} text
   * @param {Budget} budget
   */
  search(text, budget) {
    const { nodes, approximate, needs_a_symbol: needsASymbol } = this.#program;
    if (needsASymbol && /^[a-zA-Z]+$/.test(text)) return false;
    const [characters, root] = [[...text], nodes.length - 1];
    const tries = approximate ? Infinity : this.#triesToSearch(root, characters.length);
    const isCheap = tries <= MOST_TRIES;
    if (isCheap) budget.spend(1 + Math.floor(tries / TRIES_PER_STEP));
    const run = new Run(nodes, this.#sets, characters, isCheap ? new Budget(Infinity) : budget);
    return run.advance(root, run.everywhere, true) !== 0n;
  }

  /**
   * @param {number} number
   * @param {number} length
   * @returns {number}
   */
  #triesToSearch(number, length) {
    const { parts } = /** @type {Group} */ (this.#program.nodes[number]);
    const first = this.#program.nodes[parts[0]];
    if (parts.length === 1 && first.kind === "branch") {
      return sum(first.parts.map((branch) => this.#triesToSearch(branch, length)));
    }
    const [, tries] = this.#backtracking(number, length);
    const isAnchored = first?.kind === "anchor" && first.name === "AT_BEGINNING" && !first.multiline;
    return isAnchored ? length + tries : (length + 1) * tries;
  }

  /**
   * At most how many ways a node can match at one place, and how many tries it takes `re` to find them.
   * @param {number} number
   * @param {number} length
   * @returns {number[]}
   */
  #backtracking(number, length) {
    const node = this.#program.nodes[number];
    if (node.kind === "character" || node.kind === "anchor") return [1, 1];
    if (node.kind === "look") return [1, node.ahead ? this.#backtracking(node.body, length)[1] : Infinity];
    if (node.kind === "repeat") {
      const [[ways, tries], { least, most }] = [this.#backtracking(node.body, length), node];
      if (ways === 1) return [Math.min(most - least, length + 1) + 1, Math.min(most, least + length + 1) * tries];
      return most === 1 ? [ways + 1, tries] : [Infinity, Infinity];
    }
    const parts = node.parts.map((part) => this.#backtracking(part, length));
    if (node.kind === "branch") return [sum(parts.map(([ways]) => ways)), sum(parts.map(([, tries]) => tries))];
    return parts.reduce(([ways, tries], [ownWays, ownTries]) => [ways * ownWays, tries + ways * ownTries], [1, 1]);
  }
}

class Run {
  /** @type {Map<Node, bigint>} */
  #holdsAt = new Map();

  /**
   * @param {Node[]} nodes
   * @param {number[][]} sets
   * @param {string[]} text
   * @param {Budget} budget
   */
  constructor(nodes, sets, text, budget) {
    this.nodes = nodes;
    this.sets = sets;
    this.text = text;
    this.budget = budget;
    this.everywhere = (2n << BigInt(text.length)) - 1n;
  }

  /**
   * Where a match can be after a node, if it can be at `positions` before.
   * @param {number} number
   * @param {bigint} positions
   * @param {boolean} forward
   * @returns {bigint}
   */
  advance(number, positions, forward) {
    const node = this.nodes[number];
    this.budget.spend();
    switch (node.kind) {
      case "character":
        return forward ? (positions & this.#where(node)) << 1n : (positions >> 1n) & this.#where(node);
      case "sequence": {
        const steps = forward ? node.parts : [...node.parts].reverse();
        return steps.reduce((reached, step) => reached && this.advance(step, reached, forward), positions);
      }
      case "branch":
        return node.parts.reduce((reached, branch) => reached | this.advance(branch, positions, forward), 0n);
      case "repeat":
        return this.#repeat(node, positions, forward);
      default:
        return positions & this.#where(node);
    }
  }

  /**
   * @param {Repeat} node
   * @param {bigint} start
   * @param {boolean} forward
   */
  #repeat({ body, least, most }, start, forward) {
    let positions = start;
    for (let count = 0, before = -1n; count < least && positions !== before; count++) {
      [before, positions] = [positions, this.advance(body, positions, forward)];
    }
    for (let count = least, fresh = positions; fresh && count < most; count++) {
      fresh = this.advance(body, fresh, forward) & ~positions;
      positions |= fresh;
    }
    return positions;
  }

  /** @param {Look | Anchor | Character} node */
  #where(node) {
    return setDefault(this.#holdsAt, node, () => {
      if (node.kind === "look") {
        return this.advance(node.body, this.everywhere, !node.ahead) ^ (node.wanted ? 0n : this.everywhere);
      }
      this.budget.spend(this.text.length >> 1);
      const bits = range(0, this.text.length + 1).map((at) => Number(this.#holds(node, at)));
      return BigInt(`0b${bits.reverse().join("")}`);
    });
  }

  /**
   * @param {Anchor | Character} node
   * @param {number} at
   */
  #holds(node, at) {
    const [text, set] = [this.text, this.sets[node.set]];
    if (node.kind === "character") return isInSet(set, text[at]);
    if (!text.length) return node.empty;
    switch (node.name) {
      case "AT_BEGINNING":
      case "AT_BEGINNING_STRING":
        return at === 0 || (node.name === "AT_BEGINNING" && node.multiline && text[at - 1] === "\n");
      case "AT_END":
        return at === text.length || (text[at] === "\n" && (node.multiline || at === text.length - 1));
      case "AT_END_STRING":
        return at === text.length;
      case "AT_BOUNDARY":
      case "AT_NON_BOUNDARY":
        return (isInSet(set, text[at - 1]) !== isInSet(set, text[at])) === (node.name === "AT_BOUNDARY");
      default:
        return false;
    }
  }
}
