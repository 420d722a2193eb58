// What the engine knows of a language. The words themselves come with the NPC.

import { toMap } from "../python.js";

/** What a word or phrase does in a sentence. */
export const Role = {
  STOP_WORDS: 1 << 0,
  FILLERS: 1 << 1,
  FUNCTION_WORDS: 1 << 2,
  VAGUE_WORDS: 1 << 3,
  NEGATIONS: 1 << 4,
  PROHIBITIONS: 1 << 5,
  COMPLAINTS: 1 << 6,
  QUALIFIERS: 1 << 7,
  EXCEPTIONS: 1 << 8,
  ENQUIRIES: 1 << 9,
  CANCELLATIONS: 1 << 10,
  PRONOUNS: 1 << 11,
  EXPLETIVES: 1 << 12,
  INTERJECTIONS: 1 << 13,
  THANKING_WORDS: 1 << 14,
  ENCOURAGING_WORDS: 1 << 15,
  DISCOURAGING_WORDS: 1 << 16,
  NOISE: 1 << 17,
};

export class Language {
  /** @type {Map<string, string[]>} */
  #clauseWords;
  /** @type {string[]} */
  #possessiveEndings;

  /**
   * @param {Record<string, any>} compiled
   * @param {(word: string) => string} stem
   */
  constructor(compiled, stem) {
    this.stem = stem;
    /** @type {Map<string, number>} */
    this.roles = toMap(compiled.roles);
    /** @type {Map<string, string[]>} */
    this.opposites = toMap(compiled.opposites);
    /** @type {Map<string, string[]>} */
    this.pronouns = toMap(compiled.pronouns);
    /** @type {Map<string, number>} */
    this.numbers = toMap(compiled.numbers);
    /** @type {Map<string, number>} */
    this.ordinals = toMap(compiled.ordinals);
    /** @type {Map<string, string[]>} */
    this.plainVerbs = toMap(compiled.plain_verbs);
    /** @type {Map<string, string[]>} */
    this.pathNouns = toMap(compiled.path_nouns);
    /** @type {Map<string, number>} */
    this.sizeUnits = toMap(compiled.size_units);
    /** @type {Map<string, number>} */
    this.timeUnits = toMap(compiled.time_units);
    /** @type {Map<string, string>} */
    this.operators = toMap(compiled.operators);
    /** @type {Map<string, string>} */
    this.directions = toMap(compiled.directions);
    /** @type {string[]} */
    this.pastEndings = compiled.past_endings;
    /** @type {string[]} */
    this.pluralEndings = compiled.plural_endings;
    this.choiceWords = new Set(compiled.choice_words);
    this.questionWords = new Set(compiled.question_words);
    this.lightWords = new Set(compiled.light_words);
    this.changes = new Set(compiled.changes);
    this.#clauseWords = toMap(compiled.clause_words);
    this.#possessiveEndings = compiled.possessive_endings;
    this.clauseOpenings = new Set(
      [...this.#clauseWords].flatMap(([kind, own]) => own.map((each) => `${kind} ${each.split(" ")[0]}`)),
    );
  }

  /**
   * @param {string} kind
   * @param {string} key
   */
  isClauseWord(kind, key) {
    return this.#clauseWords.get(kind)?.includes(key) ?? false;
  }

  /** "alice" of "alice's", or nothing. @param {string} word */
  possessor(word) {
    const ending = this.#possessiveEndings.find((each) => word.endsWith(each));
    return ending ? word.slice(0, -ending.length) : "";
  }
}
