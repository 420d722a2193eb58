// The weighted examples. They are unpacked to the very floats that Python has in its cache.

import { range, setDefault, sortedBy } from "../python.js";

const POSTINGS_PER_NEIGHBOUR = 250;

/** @typedef {{features: number[], values: number[]}} Sparse A vector, whose features ascend. */

export class Vectors {
  #starts;
  #features;
  #values;
  #classStarts;
  #postingStarts;
  #postings;
  #postingValues;
  /** All zeros between uses. */
  #dense;
  /** @type {Map<number, Map<number, number>>} */
  #profiles = new Map();

  /** @param {Record<string, any>} packed */
  constructor(packed) {
    /** @type {number} */
    this.leniency = packed.leniency;
    /** @type {number} */
    this.unknownWeight = packed.unknown_weight;
    /** How many examples to compare a request with. @type {number} */
    this.neighbours = packed.neighbours;
    this.keys = totals(unpack(packed.key_gaps)).subarray(1);
    const distinct = new Float32Array(Uint32Array.from(unpack(packed.weight_bits)).buffer);
    this.weights = unpack(packed.weight_of).map((number) => distinct[number]);
    this.#dense = new Float64Array(this.keys.length);
    this.#classStarts = new Int32Array(totals(unpack(packed.class_sizes)));
    this.#starts = new Int32Array(totals(unpack(packed.example_sizes)));
    this.classOf = new Int32Array(this.#starts.length - 1);
    for (const number of range(0, this.#classStarts.length - 1)) {
      this.classOf.fill(number, this.#classStarts[number], this.#classStarts[number + 1]);
    }
    const entries = unpack(packed.entries);
    this.#features = new Int32Array(entries.length);
    this.#values = new Float32Array(entries.length);
    this.#readExamples(entries, packed.most_error);
    const frequencies = new Float64Array(this.keys.length);
    for (let at = 0; at < entries.length; at++) frequencies[this.#features[at]]++;
    this.#postingStarts = new Int32Array(totals(frequencies));
    this.#postings = new Int32Array(entries.length);
    this.#postingValues = new Float32Array(entries.length);
    this.#transpose();
  }

  /** The number of a feature, or -1 if the NPC lacks it. @param {number} key */
  find(key) {
    let [low, high] = [0, this.keys.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.keys[middle] < key) low = middle + 1;
      else high = middle;
    }
    return this.keys[low] === key ? low : -1;
  }

  /** @param {number} feature */
  examplesWith(feature) {
    return this.#postings.subarray(this.#postingStarts[feature], this.#postingStarts[feature + 1]);
  }

  /** @param {number} number */
  examplesOf(number) {
    return range(this.#classStarts[number], this.#classStarts[number + 1]);
  }

  /** Its value for each of its features. @param {number} number */
  example(number) {
    const places = range(this.#starts[number], this.#starts[number + 1]);
    return new Map(places.map((at) => [this.#features[at], this.#values[at]]));
  }

  /** Each example's dot product with a vector. The commonest features are left out. @param {Sparse} vector */
  overlap({ features, values }) {
    const [starts, overlap] = [this.#postingStarts, new Float64Array(this.classOf.length)];
    let read = 0;
    for (const place of sortedBy(features.keys(), (at) => starts[features[at] + 1] - starts[features[at]])) {
      const [start, end] = [starts[features[place]], starts[features[place] + 1]];
      for (let at = start; at < end; at++) overlap[this.#postings[at]] += this.#postingValues[at] * values[place];
      read += end - start;
      if (read >= POSTINGS_PER_NEIGHBOUR * this.neighbours) break;
    }
    return overlap;
  }

  /**
   * The dot product of each example with a vector.
   * @param {number[]} examples
   * @param {{features: ArrayLike<number>, values: ArrayLike<number>}} vector
   */
  products(examples, { features, values }) {
    const [dense, starts, ownFeatures, ownValues] = [this.#dense, this.#starts, this.#features, this.#values];
    for (let at = 0; at < features.length; at++) dense[features[at]] = values[at];
    const products = examples.map((example) => {
      let product = 0;
      for (let at = starts[example]; at < starts[example + 1]; at++) product += ownValues[at] * dense[ownFeatures[at]];
      return product;
    });
    for (let at = 0; at < features.length; at++) dense[features[at]] = 0;
    return products;
  }

  /** The cosine of each example with those before it. @param {number[]} examples */
  cosines(examples) {
    return examples.map((example, row) => {
      const [start, end] = [this.#starts[example], this.#starts[example + 1]];
      const own = { features: this.#features.subarray(start, end), values: this.#values.subarray(start, end) };
      return this.products(examples.slice(0, row), own);
    });
  }

  /** The cube root of the sum of a class's examples, at unit length. @param {number} number */
  profile(number) {
    return setDefault(this.#profiles, number, () => {
      const sums = new Map();
      for (const at of range(this.#starts[this.#classStarts[number]], this.#starts[this.#classStarts[number + 1]])) {
        sums.set(this.#features[at], (sums.get(this.#features[at]) ?? 0) + this.#values[at]);
      }
      const length = Math.sqrt([...sums.values()].reduce((total, each) => total + Math.cbrt(each) ** 2, 0));
      for (const [feature, total] of sums) sums.set(feature, Math.fround(Math.cbrt(total) / length));
      return sums;
    });
  }

  /**
   * An entry holds the step to an example's next feature, and how far the last bit of its value is from that of the
   * feature's weight at unit length.
   * @param {Float64Array} entries
   * @param {number} mostError
   */
  #readExamples(entries, mostError) {
    const [bits, errors] = [new Int32Array(this.#values.buffer), 2 * mostError + 1];
    for (let example = 0; example < this.classOf.length; example++) {
      const [start, end] = [this.#starts[example], this.#starts[example + 1]];
      let squares = 0;
      for (let at = start, feature = 0; at < end; at++) {
        feature += Math.floor(entries[at] / errors);
        this.#features[at] = feature;
        squares += this.weights[feature] * this.weights[feature];
      }
      for (let at = start; at < end; at++) {
        this.#values[at] = this.weights[this.#features[at]] / Math.sqrt(squares);
        bits[at] += ((entries[at] | 0) % errors) - mostError;
      }
    }
  }

  #transpose() {
    const next = this.#postingStarts.slice();
    for (let example = 0; example < this.classOf.length; example++) {
      for (let at = this.#starts[example]; at < this.#starts[example + 1]; at++) {
        const place = next[this.#features[at]]++;
        this.#postings[place] = example;
        this.#postingValues[place] = this.#values[at];
      }
    }
  }
}

/** Base 64 of seven bits to a byte, lowest first, with the eighth set while more follow. @param {string} text */
function unpack(text) {
  const bytes = atob(text);
  const numbers = new Float64Array(bytes.length);
  let count = 0;
  for (let at = 0, scale = 1; at < bytes.length; at++) {
    const byte = bytes.charCodeAt(at);
    numbers[count] += (byte & 0x7f) * scale;
    scale = byte > 0x7f ? scale * 0x80 : 1;
    if (byte <= 0x7f) count++;
  }
  return numbers.subarray(0, count);
}

/** The running totals, from zero. @param {Float64Array} numbers */
function totals(numbers) {
  const running = new Float64Array(numbers.length + 1);
  for (let at = 0; at < numbers.length; at++) running[at + 1] = running[at] + numbers[at];
  return running;
}
