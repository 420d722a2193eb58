// The words that an NPC knows, and what a word in a request may stand for: itself, a typo's target or a synonym.

import { isAlpha, lookUp, remembering, size, toMap } from "../python.js";
import { wordsOf } from "../text/tokens.js";

/**
 * @import { Language } from "../text/language.js"
 *
 * @typedef {object} Sense A known word that a request's word can be read as.
 * @property {string} word
 * @property {number} stem
 * @property {string} root The stem that `stem` is the number of.
 * @property {number} credit
 * @property {string} corrected The spelling that a typo was taken for.
 */

const SLIP = 0.1;
const STRAY = 0.5;

export class Vocabulary {
  #language;
  /** @type {{words: string[], stems: string[], word_stems: number[], config: {synonym_contribution: number}}} */
  #form;
  #wordNumbers;
  #stemNumbers;
  /** @type {Map<string, number[]>} */
  #synonyms;
  /** The letters of each word that a typo may be taken for. @type {string[][] | undefined} */
  #spellings;
  senses = remembering((word) => this.#senses(word));
  corrections = remembering((word) => this.#corrections(word));

  /**
   * @param {any} form
   * @param {Language} language
   */
  constructor(form, language) {
    this.#language = language;
    this.#form = form;
    this.#wordNumbers = new Map(this.#form.words.map((word, number) => [word, number]));
    this.#stemNumbers = new Map(this.#form.stems.map((stem, number) => [stem, number]));
    this.#synonyms = toMap(form.synonyms);
  }

  /** @param {string} key */
  knows(key) {
    const words = wordsOf(key);
    return (words.length ? words : [key]).every((word) => this.#wordNumbers.has(word));
  }

  /** The stem that Python gave a known word. @param {string} word */
  rootOf(word) {
    const number = this.#wordNumbers.get(word);
    return number === undefined ? undefined : this.#form.stems[this.#form.word_stems[number]];
  }

  /** The known words one edit away from an unknown one. @param {string} word */
  #corrections(word) {
    const { roles, opposites } = this.#language;
    if (!isSpellable(word) || roles.get(word) || opposites.has(word) || this.#wordNumbers.has(word)) return [];
    this.#spellings ??= this.#form.words.filter(isSpellable).map((known) => [...known]);
    const letters = [...word];
    return this.#spellings.filter((known) => isOneEditAway(letters, known)).map((known) => known.join(""));
  }

  /**
   * @param {string} word
   * @returns {Sense[]}
   */
  #senses(word) {
    const root = this.#language.stem(word);
    const stem = this.#stemNumbers.get(root);
    const senses = stem === undefined ? [] : [{ word, stem, root, credit: 1, corrected: "" }];
    const synonymCredit = this.#form.config.synonym_contribution;
    /** @param {{root: string, credit: number, corrected: string}} own */
    const matesOf = (own) =>
      (this.#synonyms.get(own.root) ?? []).map((mate) => this.#sense(mate, own.credit * synonymCredit, own.corrected));
    const mates = matesOf({ root, credit: 1, corrected: "" });
    for (const known of senses.length || mates.length ? [] : this.corrections(word)) {
      const cost = [...word].every((letter) => known.includes(letter)) ? SLIP : STRAY;
      const sense = this.#sense(lookUp(this.#wordNumbers, known), 1 - cost / size(known), known);
      senses.push(sense);
      mates.push(...matesOf(sense));
    }
    return synonymCredit ? [...senses, ...mates] : senses;
  }

  /**
   * @param {number} word
   * @param {number} credit
   * @param {string} corrected
   */
  #sense(word, credit, corrected) {
    const stem = this.#form.word_stems[word];
    return { word: this.#form.words[word], stem, root: this.#form.stems[stem], credit, corrected };
  }
}

/** @param {string} word */
const isSpellable = (word) => size(word) >= 4 && size(word) <= 30 && isAlpha(word);

/** A letter added, dropped or replaced, or two swapped. @type {(one: string[], other: string[]) => boolean} */
const isOneEditAway = (one, other) => {
  if (Math.abs(one.length - other.length) > 1) return false;
  let [start, end, otherEnd] = [0, one.length, other.length];
  while (start < end && one[start] === other[start]) start++;
  while (end > start && otherEnd > start && one[end - 1] === other[otherEnd - 1])
    [end, otherEnd] = [end - 1, otherEnd - 1];
  if (Math.max(end, otherEnd) - start === 1) return true;
  return end === otherEnd && end - start === 2 && one[start] === other[start + 1] && one[start + 1] === other[start];
};
