// Laying one pattern over a request. All ways through it advance together, and only the best to each token is kept.

import { compare, lookUp, maxBy, range, setDefault, sortedBy, sum } from "../python.js";
import { Role } from "../text/language.js";
import { fold } from "../text/tokens.js";
import { GRAMMAR, SKIPPABLE } from "../text/utterance.js";
import { Sieve } from "./sieve.js";
import { isEvident, mayBeText, opensWithQuote, textLimit, typedFillings } from "./values.js";

/**
 * @import { Intent } from "../index/intent.js"
 * @import { Gap, Node } from "../index/pattern_table.js"
 * @import { Request } from "./request.js"
 * @import { Filling } from "./values.js"
 *
 * @typedef {{position: number, word: string}} Literal
 * @typedef {object} Reading
 * @property {number[]} gain The weight explained, that spelt out, evident values, minus the typos, words, and text.
 * @property {Literal[]} literals
 * @property {Filling[]} fillings
 * @typedef {Map<number, Reading>} Frontier The best reading so far that ends just before each token.
 * @typedef {{start: number, end: number, reading: Reading}} Move
 */

export const CONTENT = 4;
const MOST_NOISE = 4;
const STEPS_PER_READING = 8;
/** @type {Reading} */
const NOTHING = { gain: [0, 0, 0, 0, 0, 0], literals: [], fillings: [] };

/** @param {Request} request */
export const withoutTypos = (request) => new Aligner(request, []);
/** @param {Request} request */
export const withTypos = (request) =>
  request.corrections.flat().length ? new Aligner(request, request.corrections) : request.shared(withoutTypos);

class Aligner {
  /** The positions of the tokens that can be read as each word. @type {Map<string, number[]>} */
  words = new Map();
  #request;
  #budget;
  #sieve;
  /** @type {Map<string, Move[]>} */
  #values = new Map();
  /** @type {Map<string, Move[]>} */
  #phrases = new Map();
  /** @type {Set<number> | undefined} */
  #possiblePhrases;
  /** @type {Move[]} */
  #options = [];
  #isTight = false;

  /**
   * @param {Request} request
   * @param {string[][]} corrections
   */
  constructor(request, corrections) {
    const { roles, language, budget } = request.utterance;
    this.#request = request;
    this.#budget = budget;
    /** @type {number[]} */
    this.weights = roles.map((own) => (own & SKIPPABLE ? 0 : own & GRAMMAR ? 1 : CONTENT));
    for (const [position, { text, key, quoted }] of request.tokens.entries()) {
      const possessor = this.weights[position] === CONTENT ? language.possessor(text) : "";
      for (const word of quoted ? [] : new Set([key, fold(possessor) || key, ...(corrections[position] ?? [])])) {
        setDefault(this.words, word, () => []).push(position);
      }
    }
    this.#sieve = new Sieve(request, this.words);
  }

  /**
   * @param {Intent} intent
   * @param {Node} pattern
   */
  bestReading(intent, pattern) {
    if (!this.#sieve.passes(intent, pattern)) return undefined;
    this.#options = this.phrases(intent);
    const frontier = this.#advance(pattern, this.#withOptions(new Map([[0, NOTHING]])), intent);
    return bestOf([...frontier.values()].filter(hasSteps));
  }

  /** Each place where one of the intent's slots is given by its own phrases. @param {Intent} intent */
  phrases(intent) {
    return setDefault(this.#phrases, intent.id, () => {
      const [table, moves] = [this.#request.dataset.phrases, /** @type {Move[]} */ ([])];
      const anywhere = new Map(this.weights.map((_, position) => [position, NOTHING]));
      this.#possiblePhrases ??= new Set(table.possible(this.words.keys()));
      [this.#options, this.#isTight] = [[], true];
      for (const [name, slot] of intent.slots) {
        for (const number of slot.phrases) {
          if (!this.#possiblePhrases.has(number) || !this.#sieve.passes(intent, table.nodes[number])) continue;
          const readings = [...this.#advance(table.nodes[number], anywhere, intent).values()].filter(hasSteps);
          moves.push(...readings.map((reading) => asOption(name, reading)));
        }
      }
      this.#isTight = false;
      return sortedBy(moves, (move) => move.start);
    });
  }

  /** @param {Frontier} reached */
  #withOptions(reached) {
    if (!reached.size || !this.#options.length) return reached;
    const frontier = new Map(reached);
    for (const { start, end, reading: option } of this.#options) {
      this.#budget.spend(frontier.size);
      const before = [...frontier].filter(([at, reading]) => at <= start && !fills(reading, option.fillings[0].slot));
      const best = bestOf(before.map(([, reading]) => reading));
      if (best) offer(frontier, end, extended(best, option));
    }
    return frontier;
  }

  /**
   * @param {Node} node
   * @param {Frontier} frontier
   * @param {Intent} intent
   * @returns {Frontier}
   */
  #advance(node, frontier, intent) {
    this.#budget.spend();
    switch (node.kind) {
      case "words":
        return this.#take(
          frontier,
          node.keys.flatMap((key) => this.words.get(key)?.map((at) => this.#literal(at, key)) ?? []),
        );
      case "series":
        return node.parts.reduce(
          (reached, part) => (reached.size ? this.#advance(part, reached, intent) : reached),
          frontier,
        );
      case "maybe":
        return this.#merge([frontier, this.#advance(node.part, frontier, intent)]);
      case "rule":
        return this.#advance(lookUp(this.#request.dataset.rules, node.name), frontier, intent);
      case "choice":
        return this.#merge(node.parts.map((part) => this.#advance(part, frontier, intent)));
      case "gap":
        return this.#fill(node, frontier, intent);
      default:
        return this.#inAnyOrder(node.parts, frontier, intent);
    }
  }

  /**
   * @param {number} position
   * @param {string} word
   * @returns {Move}
   */
  #literal(position, word) {
    const [weight, isATypo] = [this.weights[position], word !== this.#request.tokens[position].key];
    const reading = { gain: [weight, weight, 0, -Number(isATypo), 1, 0], literals: [{ position, word }], fillings: [] };
    return { start: position, end: position + 1, reading };
  }

  /**
   * @param {Gap} gap
   * @param {Frontier} reached
   * @param {Intent} intent
   */
  #fill(gap, reached, intent) {
    const mayBeGiven = this.#options.length && lookUp(intent.slots, gap.slot).phrases.length;
    const frontier = mayBeGiven ? new Map([...reached].filter(([, reading]) => !fills(reading, gap.slot))) : reached;
    const typed = this.#take(frontier, this.#typedMoves(gap, intent));
    if (gap.strict || !this.#request.dataset.slotType(intent, gap.slot, gap.type).free) return typed;
    return this.#withOptions(this.#merge([typed, ...this.#freeText(gap, frontier, intent)]));
  }

  /**
   * @param {Node[]} parts
   * @param {Frontier} frontier
   * @param {Intent} intent
   */
  #inAnyOrder(parts, frontier, intent) {
    const bits = parts.map((_, number) => 1n << BigInt(number));
    const needed = bits.reduce((all, bit, number) => (parts[number].kind === "maybe" ? all : all | bit), 0n);
    const complete = [];
    for (let level = new Map([[0n, frontier]]); level.size; ) {
      /** @type {Map<bigint, Frontier>} */
      const following = new Map();
      for (const [used, reached] of level) {
        if ((used & needed) === needed) complete.push(reached);
        for (const [number, part] of parts.entries()) {
          if (used & bits[number]) continue;
          const [after, next] = [
            this.#advance(part.kind === "maybe" ? part.part : part, reached, intent),
            used | bits[number],
          ];
          if (after.size) following.set(next, this.#merge([following.get(next) ?? new Map(), after]));
        }
      }
      level = following;
    }
    return this.#merge(complete);
  }

  /**
   * @param {Gap} gap
   * @param {Intent} intent
   */
  #typedMoves({ slot, type, strict }, intent) {
    return setDefault(this.#values, [intent.number, slot, type, strict].join("\0"), () => {
      const worth = this.#request.dataset.types.has(type) ? 2 : 1;
      const fillings = [...typedFillings(this.#request, intent, slot, type)];
      return fillings
        .filter(({ basis }) => !strict || basis !== "bare")
        .map((found) => {
          const gain = [sum(this.weights.slice(found.start, found.end)), 0, isEvident(found) ? worth : 0, 0, 0, 0];
          return { start: found.start, end: found.end, reading: { gain, literals: [], fillings: [found] } };
        });
    });
  }

  /**
   * Text begins right where the pattern has got to, and may end anywhere.
   * @param {Gap} gap
   * @param {Frontier} frontier
   * @param {Intent} intent
   */
  #freeText({ slot }, frontier, intent) {
    const { utterance } = this.#request;
    const [limit, [opening = 0]] = [textLimit(utterance), utterance.without(Role.FILLERS)];
    return Array.from(frontier, ([position, reading]) => {
      const [start, reached] = [position || opening, /** @type {Frontier} */ (new Map())];
      this.#budget.spend(STEPS_PER_READING * Math.max(limit - start, 0));
      if (start < limit && opensWithQuote(utterance, start)) return reached;
      for (let end = start + 1, weight = 0; end <= limit; end++) {
        weight += this.weights[end - 1];
        if (!mayBeText(this.#request, intent, slot, start, end)) continue;
        const gain = [weight, 0, 0, 0, 0, end - start];
        reached.set(
          end,
          extended(reading, { gain, literals: [], fillings: [{ slot, start, end, value: "", basis: "text" }] }),
        );
      }
      return reached;
    });
  }

  /**
   * @param {Frontier} frontier
   * @param {Move[]} moves
   */
  #take(frontier, moves) {
    /** @type {Frontier} */
    const reached = new Map();
    if (!moves.length) return reached;
    this.#budget.spend(STEPS_PER_READING * moves.length + frontier.size);
    const waiting = this.#isTight ? [] : [...frontier.keys()].sort((one, other) => one - other);
    let [best, next] = [/** @type {Reading | undefined} */ (undefined), 0];
    for (const { start, end, reading: step } of sortedBy(moves, (move) => move.start)) {
      if (this.#isTight) best = this.#justBefore(frontier, start);
      for (; waiting[next] <= start; next++) {
        const reading = lookUp(frontier, waiting[next]);
        if (isBetter(reading, best)) best = reading;
      }
      if (best) offer(reached, end, extended(best, step));
    }
    return this.#withOptions(reached);
  }

  /**
   * @param {Frontier} frontier
   * @param {number} start
   */
  #justBefore(frontier, start) {
    let first = start;
    while (first && !this.weights[first - 1] && start - first < MOST_NOISE) first--;
    return bestOf(range(first, start + 1).flatMap((at) => frontier.get(at) ?? []));
  }

  /** @param {Frontier[]} frontiers */
  #merge(frontiers) {
    /** @type {Frontier} */
    const merged = new Map();
    for (const frontier of frontiers) {
      if (merged.size) this.#budget.spend(frontier.size >> 2);
      for (const [position, reading] of frontier) offer(merged, position, reading);
    }
    return merged;
  }
}

/** @param {Reading} reading */
const hasSteps = ({ literals, fillings }) => literals.length + fillings.length > 0;
/** @param {Reading[]} readings */
const bestOf = (readings) => maxBy(readings, (reading) => reading.gain);
/** @type {(reading: Reading, slot: string) => boolean} */
const fills = (reading, slot) => reading.fillings.some((found) => found.slot === slot);
/** @type {(reading: Reading, other: Reading | undefined) => boolean} */
const isBetter = (reading, other) => !other || compare(reading.gain, other.gain) > 0;

/** @type {(frontier: Frontier, position: number, reading: Reading) => void} */
const offer = (frontier, position, reading) => {
  if (isBetter(reading, frontier.get(position))) frontier.set(position, reading);
};

/** @type {(reading: Reading, more: Reading) => Reading} */
const extended = (reading, more) => ({
  gain: reading.gain.map((part, at) => part + more.gain[at]),
  literals: reading.literals.concat(more.literals),
  fillings: reading.fillings.concat(more.fillings),
});

/** @type {(slot: string, reading: Reading) => Move} */
const asOption = (slot, { gain, literals, fillings }) => {
  const positions = [
    ...literals.map((each) => each.position),
    ...fillings.flatMap((each) => [each.start, each.end - 1]),
  ];
  const [start, end] = [Math.min(...positions), Math.max(...positions) + 1];
  const filling = fillings[0] ?? { slot, start, end: start, value: "yes", basis: "evident" };
  return { start, end, reading: { gain, literals, fillings: [{ ...filling, phrase: range(start, end) }] } };
};
