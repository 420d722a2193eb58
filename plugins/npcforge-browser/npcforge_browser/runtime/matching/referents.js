// Which value from an earlier turn a pronoun stands for.

import { afterLast, lookUp, setDefault, toMap } from "../python.js";
import { quoteValue } from "../text/quotes.js";
import { BUILT_IN } from "../text/slot_types.js";
import { Utterance } from "../text/utterance.js";

/**
 * @import { Intent } from "../index/intent.js"
 * @import { SlotType } from "../text/slot_types.js"
 * @import { Referent, Request } from "./request.js"
 */

const KINDS_OF_PATH = toMap({ file: "file", filename: "file", directory: "directory" });
const WILDCARD = /[*?[]/;
const NARROWER = toMap({ integer: "number", ip: "host", ip_address: "host" });

/** @param {Request} request */
export const referentsOf = (request) => new Referents(request);

/** A wildcard, or a value of an author's type that stands for one. @param {Referent} referent */
export const isASetOfFiles = ({ family, value }) =>
  value.startsWith("*.") || (family === "path" && value.includes("*"));

class Referents {
  #request;
  /** @type {Map<SlotType, Map<string, boolean>>} */
  #typed = new Map();

  /** @param {Request} request */
  constructor(request) {
    this.#request = request;
  }

  /**
   * @param {string} pronoun
   * @param {Intent} intent
   * @param {string} slot
   * @param {SlotType} kind
   */
  meaning(pronoun, intent, slot, kind) {
    const { dataset, situation } = this.#request;
    const [usualName = ""] = lookUp(intent.slots, slot).types;
    const [usual, allowed] = [dataset.slotType(intent, slot), lookUp(dataset.language.pronouns, pronoun)];
    const possible = situation.referents.filter((each) => !allowed.length || allowed.includes(each.type));
    const meant = possible.find((each) => this.#fits(each, slot, usualName, usual));
    if (!meant || (usualName === "glob" && meant.type !== "glob" && WILDCARD.test(meant.value))) return null;
    const isPlural = dataset.language.isClauseWord("plurals", pronoun);
    if (isPlural && intent.risk !== "read" && meant.family === "path" && !isASetOfFiles(meant)) return null;
    return kind === usual || this.#isOfType(meant.value, kind) ? meant.value : null;
  }

  /**
   * @param {Referent} referent
   * @param {string} slot
   * @param {string} typeName
   * @param {SlotType} kind
   */
  #fits(referent, slot, typeName, kind) {
    if (referent.family !== kind.family) return !BUILT_IN.has(kind.family) && this.#isOfType(referent.value, kind);
    if (kind.family === "word") return referent.slot === slot;
    if (kind.family !== "path") return referent.type === typeName || NARROWER.get(referent.type) === typeName;
    const kinds = new Set([referent.type, typeName].flatMap((name) => KINDS_OF_PATH.get(name) ?? []));
    return kinds.size < 2 && (typeName === "glob" || !(referent.type === "glob" && WILDCARD.test(referent.value)));
  }

  /**
   * @param {string} value
   * @param {SlotType} kind
   */
  #isOfType(value, kind) {
    const { language, budget } = this.#request.utterance;
    return setDefault(
      setDefault(this.#typed, kind, () => new Map()),
      value,
      () =>
        [...new Set([value, afterLast(value, "/") || value])].some((form) => {
          const [first] = kind.find(new Utterance(quoteValue(form), language, budget), 0);
          return first !== undefined;
        }),
    );
  }
}
