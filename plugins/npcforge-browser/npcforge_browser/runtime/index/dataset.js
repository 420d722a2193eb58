// A compiled dataset, as `npcforge_core.compiled_form` gives it.

import { lookUp, remembering, setDefault, toMap } from "../python.js";
import { BoundedRegex } from "../text/bounded_regex.js";
import { Language } from "../text/language.js";
import { BUILT_IN, listedType, regexType } from "../text/slot_types.js";
import { Utterance } from "../text/utterance.js";
import { readIntent } from "./intent.js";
import { PatternTable } from "./pattern_table.js";
import { Vectors } from "./vectors.js";
import { Vocabulary } from "./vocabulary.js";

/**
 * @import { Markup } from "../dialogue/rendering.js"
 * @import { Program } from "../text/bounded_regex.js"
 * @import { SlotType } from "../text/slot_types.js"
 * @import { Intent, Slot } from "./intent.js"
 * @import { Node } from "./pattern_table.js"
 *
 * @typedef {object} Config
 * @property {string} name
 * @property {string} creator
 * @property {string} creation_date
 * @property {string} lang
 * @property {number} threshold
 * @property {number} sure_threshold
 * @property {number} synonym_contribution
 * @property {number} suggestions
 */

export class Dataset {
  #form;
  /** @type {Map<string, number[]>} */
  #exact;
  /** @type {Vectors | undefined} */
  #vectors;
  /** Slots that are declared alike share a type, so that its values are found once. @type {Map<string, SlotType>} */
  #types = new Map();
  /** @type {Map<Slot, Map<string, SlotType>>} */
  #slotTypes = new Map();

  /**
   * @param {Record<string, any>} form
   * @param {((word: string) => string) | null} stem
   */
  constructor(form, stem) {
    this.#form = form;
    this.#exact = toMap(form.exact);
    /** @type {Config} */
    this.config = form.config;
    /** @type {number} */
    this.entries = form.entries;
    /** @type {Language} */
    this.language = new Language(
      form.language,
      remembering((word) => this.vocabulary.rootOf(word) ?? stem?.(word.replace(/\p{Surrogate}/gu, "?")) ?? word),
    );
    /** @type {Vocabulary} */
    this.vocabulary = new Vocabulary(form, this.language);
    /** @type {Intent[]} */
    this.intents = form.intents.map(readIntent);
    this.byId = new Map(this.intents.map((intent) => [intent.id, intent]));
    this.takesValues = this.intents.some((intent) => intent.slots.size);
    this.patterns = new PatternTable(form.patterns);
    this.phrases = new PatternTable(form.phrases);
    /** @type {number[]} */
    this.patternOwners = form.pattern_owners;
    /** @type {Map<string, Node>} */
    this.rules = toMap(form.rules);
    /** The author's own. @type {Map<string, {regex?: Program, values?: [string, string][]}>} */
    this.types = toMap(form.types);
    /** @type {Map<string, string[]>} */
    this.tags = toMap(form.tags);
    this.proseTags = new Set(form.prose_tags);
    /** Each text that has tags, parsed. @type {Map<string, Markup[]>} */
    this.markup = toMap(form.markup);
    /** The sets of characters in regexes and wildcards. @type {number[][]} */
    this.characters = form.characters;
    /** How many inputs and patterns each class has. @type {number[]} */
    this.authored = form.authored;
    /** Each distinct `when`; null is never met. @type {(Record<string, any> | null)[]} */
    this.conditions = form.conditions;
    /** @type {number[]} */
    this.conditionOf = form.condition_of;
    /** @type {Map<string, number[]>} */
    this.followUps = toMap(form.follow_ups);
    /** @type {Map<string, number[]>} */
    this.contrasts = toMap(form.contrasts);
    /** For each word, the intents with patterns that have it. @type {Map<string, number[]>} */
    this.speakers = toMap(form.speakers);
    /** The fillers and sentiment words that some example has. */
    this.spoken = new Set(form.spoken);
    /** The stems with which some example begins. */
    this.openers = new Set(form.openers);
    /** One of the author's own sentences, read. */
    this.utterance = remembering((text) => new Utterance(text, this.language));
  }

  /** They are unpacked only when a request gets as far as similarity. */
  get vectors() {
    this.#vectors ??= new Vectors(this.#form.vectors);
    return this.#vectors;
  }

  /** @param {string} id */
  intent(id) {
    return lookUp(this.byId, id);
  }

  /**
   * The intents that have this input among the follow-ups of `parent`, in order of precedence.
   * @param {string} parent
   * @param {string} key
   */
  withInput(parent, key) {
    return (this.#exact.get(`${parent}\0${key}`) ?? []).map((number) => this.intents[number]);
  }

  /**
   * @param {Intent} intent
   * @param {string} name
   * @param {string} [typeName] One of the slot's types; the first is the usual one.
   */
  slotType(intent, name, typeName = "") {
    const slot = lookUp(this.intent(intent.id).slots, name);
    const chosen = typeName || (slot.types[0] ?? "");
    return setDefault(
      setDefault(this.#slotTypes, slot, () => new Map()),
      chosen,
      () => {
        const named = chosen
          ? setDefault(this.#types, JSON.stringify(chosen), () => this.#namedType(chosen))
          : undefined;
        if (named && !slot.values.length) return named;
        const key = JSON.stringify([name, chosen, slot.values]);
        return setDefault(this.#types, key, () => listedType(name, slot.values, this.language, named));
      },
    );
  }

  /** @param {string} name */
  #namedType(name) {
    const { regex, values } = this.types.get(name) ?? {};
    if (regex) return regexType(name, new BoundedRegex(regex, this.characters));
    return values ? listedType(name, values, this.language) : lookUp(BUILT_IN, name);
  }
}
