// One request, read once for every matcher.

import { Budget } from "../limits.js";
import { isLower, isTitle, range } from "../python.js";
import { Role } from "./language.js";
import { shapeOf, WORD } from "./shapes.js";
import { tokenize } from "./tokens.js";

/**
 * @import { Language } from "./language.js"
 * @typedef {{start: number, end: number, roles: number}} Phrase A run of tokens that one of the word lists holds.
 */

export const IGNORABLE = Role.FILLERS | Role.NOISE;
export const SKIPPABLE = IGNORABLE | Role.STOP_WORDS;
export const GRAMMAR = SKIPPABLE | Role.FUNCTION_WORDS;
export const NEGATING = Role.NEGATIONS | Role.PROHIBITIONS;
export const RESTRICTING = NEGATING | Role.QUALIFIERS;
export const NEVER_A_VALUE =
  RESTRICTING | Role.STOP_WORDS | Role.FILLERS | Role.FUNCTION_WORDS | Role.VAGUE_WORDS | Role.PRONOUNS;

export class Utterance {
  /**
   * @param {string} text
   * @param {Language} language
   */
  constructor(text, language, budget = new Budget()) {
    this.text = text;
    this.language = language;
    this.budget = budget;
    this.tokens = tokenize(text);
    this.shapes = this.tokens.map(shapeOf);
    this.stems = this.tokens.map((token) => language.stem(token.key));
    this.phrases = this.#findPhrases();
    this.pronouns = this.phrases.filter((phrase) => phrase.roles & Role.PRONOUNS);
    /** For each token, the roles of the phrases that it is part of. */
    this.roles = this.tokens.map(() => 0);
    for (const { start, end, roles } of this.phrases) {
      for (let position = start; position < end; position++) this.roles[position] |= roles;
    }
  }

  /** @param {number} position */
  direction(position) {
    return this.language.directions.get(this.tokens[position]?.key) ?? "";
  }

  /** The positions of a phrase with one of `roles` that only noise and politeness come before. @param {number} roles */
  opening(roles) {
    const first = this.longest(roles).find(({ start }) => !(this.roles[start] & IGNORABLE));
    return first && this.roles.slice(0, first.start).every((own) => own & IGNORABLE)
      ? range(first.start, first.end)
      : [];
  }

  key(start = 0, end = this.tokens.length) {
    return this.tokens
      .slice(start, end)
      .map((token) => token.key)
      .join(" ");
  }

  /**
   * The tokens from `start` up to `end`, as they were typed.
   * @param {number} start
   * @param {number} end
   */
  source(start, end) {
    return this.text.slice(this.tokens[start].start, this.tokens[end - 1].end);
  }

  /** The text between a token and the one before it, or an end of the request. @param {number} position */
  gapBefore(position) {
    return this.text.slice(this.tokens[position - 1]?.end, this.tokens[position]?.start);
  }

  /** Whether there are tokens, and none looks like a value. */
  isOnlyWords(start = 0, end = this.tokens.length) {
    return start < end && this.shapes.slice(start, end).every((shape) => shape === WORD);
  }

  /** The positions of the tokens that have none of `roles`. @param {number} roles */
  without(roles) {
    return range(0, this.tokens.length).filter((position) => !(this.roles[position] & roles));
  }

  /** The phrases with any of `roles`, without those inside a longer one. @param {number} roles */
  longest(roles) {
    /** @type {Phrase[]} */
    const found = [];
    for (const phrase of this.phrases.filter((each) => each.roles & roles)) {
      if (found.at(-1)?.start === phrase.start) found.pop();
      if ((found.at(-1)?.end ?? 0) <= phrase.start) found.push(phrase);
    }
    return found;
  }

  /** The tokens at `positions`, with neighbours joined into one phrase. @param {Iterable<number>} positions */
  runs(positions) {
    const all = new Set(positions);
    const starts = [...all].filter((position) => !all.has(position - 1)).sort((one, other) => one - other);
    return starts.map((start) => {
      let end = start;
      while (all.has(end)) end++;
      return this.source(start, end);
    });
  }

  /** The "a" of "rename a to b" is no article, nor is the "My" of "delete My Notes.txt". @param {number} position */
  #isAName(position) {
    const [before, own, after] = [-1, 0, 1].map((step) => this.tokens[position + step]);
    if (before && after && isLower(before.text) && isTitle(own.text) && /^\p{Uppercase}/u.test(after.text)) {
      return !".!?;".includes(this.text[before.end]);
    }
    if (this.direction(position) !== "one") return false;
    return this.text[own.end] === "," || ["and", "or", "to"].includes(this.direction(position + 1));
  }

  #findPhrases() {
    /** @type {Phrase[]} */
    const phrases = [];
    for (let start = 0; start < this.tokens.length; start++) {
      for (let end = start + 1; end <= this.tokens.length && !this.tokens[end - 1].quoted; end++) {
        const roles = this.language.roles.get(this.key(start, end));
        if (roles === undefined) break;
        const isAName = roles & Role.STOP_WORDS && end === start + 1 && this.#isAName(start);
        if (roles && !isAName) phrases.push({ start, end, roles });
      }
    }
    return phrases;
  }
}
