// Filling in an intent's texts. What a tag brings in is data, and is never expanded again.

import { asNumber, dumps, isTrue } from "../json.js";
import { casefold, crc32, strip } from "../python.js";
import { isInSet } from "../text/bounded_regex.js";
import { formatted, joint, SEPARATOR, WORDS } from "../text/formats.js";
import { Results } from "./results.js";

/**
 * @import { Environment } from "../../npc.js"
 * @import { Dataset } from "../index/dataset.js"
 * @import { Intent } from "../index/intent.js"
 * @import { State } from "./state.js"
 *
 * @typedef {(string | number)[]} Wildcard Each part is "*", a character, or the number of a set of them.
 * @typedef {{name: string, format: string}} Tag
 * @typedef {Tag & {options: [string, Wildcard][] | null}} Condition
 * @typedef {string | Tag | {condition: Condition, if_so: Markup[], otherwise: Markup[]}} Markup
 * @typedef {string | Tag & {text: string}} Part The author's text, or a value.
 *
 * @typedef {object} Scene All that an intent is rendered from.
 * @property {Dataset} dataset
 * @property {Pick<Intent, "id" | "description" | "category" | "slots" | "tools" | "assignments">} intent
 * @property {Map<string, string>} slots
 * @property {State} state
 * @property {Environment} environment
 */

const DRAWN_ONCE = ["completion", "unknown", "related"];

/** @param {Part} part */
export const textOf = (part) => (typeof part === "string" ? part : formatted(part.text, part.format));
/** @param {Scene["intent"]} intent */
export const plainDescription = ({ description }) => (description.includes("<||") ? "" : description);
/** @param {Environment} environment */
export const platformOf = ({ platform = "linux" }) => platform;

export class Renderer {
  #scene;
  #values;
  #draws = 0;

  /**
   * @param {Scene} scene
   * @param {Map<string, string>} outputs Of a workflow's steps so far, by the results' names.
   */
  constructor(scene, outputs = new Map()) {
    const { dataset, intent, slots, state } = scene;
    const variables = Object.entries(state.variables).filter(([name]) => !intent.slots.has(name));
    this.#scene = scene;
    this.#values = new Map(Object.entries(lateValues(scene)).filter(([name]) => !dataset.tags.has(name)));
    for (const [name, value] of [...variables, ...Object.entries(systemValues(scene)), ...slots]) {
      this.#values.set(name, typeof value === "string" ? value : dumps(value));
    }
    this.results = new Results(intent.tools?.map((tool) => tool.result).filter(Boolean) ?? [], outputs);
  }

  /** @param {string} source */
  prose(source) {
    return this.parts(source, ", ").map(textOf).join("");
  }

  /** @param {string[]} sources */
  oneOf(sources) {
    return this.prose(this.#pick("", sources));
  }

  /** What one tag stands for. @param {string} name */
  tag(name) {
    return this.#expanded([{ name, format: "" }])
      .flatMap((part) => this.#apart(part, ", "))
      .map(textOf)
      .join("");
  }

  /** The values of the intent's `set`, where null unsets. */
  assigned() {
    const { intent, state } = this.#scene;
    const values = intent.assignments.map(([name, value]) => {
      if (typeof value === "string") return [name, this.prose(value)];
      const before = Object.hasOwn(state.variables, name) ? asNumber(state.variables[name]) : 0;
      return [name, value?.add === undefined ? value : (before ?? 0) + value.add];
    });
    return Object.fromEntries(values);
  }

  /** Each of a slot's several values is a part of its own. @param {string} source */
  parts(source, between = " ") {
    return this.#expanded(this.#markup(source)).flatMap((part) => this.#apart(part, between));
  }

  /** @type {(part: Part, between: string) => Part[]} */
  #apart = (part, between) => {
    if (typeof part === "string") return [part];
    const isACommand = part.format === WORDS;
    if (!isACommand && !this.#scene.intent.slots.get(part.name)?.many) return [part];
    const datum = isACommand ? { ...part, text: textOf(part) || part.text, format: "" } : part;
    const link = joint(datum.format) ? ` ${joint(datum.format)} ` : between;
    const values = datum.text
      .split(SEPARATOR)
      .flatMap((text, number) => [...(number ? [link] : []), { ...datum, text }]);
    return isACommand && !textOf(part) ? ["sh -c ", ...values] : values;
  };

  /** @param {string} source */
  #markup(source) {
    return this.#scene.dataset.markup.get(source) ?? [source];
  }

  /** A tag that resolves to nothing is left out. @type {(markup: Markup[]) => Part[]} */
  #expanded = (markup) =>
    markup.flatMap((node) => {
      if (typeof node === "string") return [node];
      if ("condition" in node) return this.#expanded(this.#holds(node.condition) ? node.if_so : node.otherwise);
      const text = this.results.has(node.name) ? this.results.text(node.name) : this.#values.get(node.name);
      if (text !== undefined) return [{ ...node, text }];
      const { tags, proseTags } = this.#scene.dataset;
      const options = tags.get(node.name);
      const parts = options?.length ? this.#expanded(this.#markup(this.#pick(node.name, options))) : [];
      return parts.map((part) =>
        proseTags.has(node.name) && typeof part === "string" ? { name: "", format: "", text: part } : part,
      );
    });

  /**
   * Choose by a hash of the seed, the turn and the intent, so that variety is repeatable.
   * @param {string} name
   * @param {string[]} options
   */
  #pick(name, options) {
    if (options.length < 2) return options[0] ?? "";
    const { environment, state, intent } = this.#scene;
    this.#draws++;
    const hash = crc32(
      [environment.seed ?? 0, state.turn, intent.id, DRAWN_ONCE.includes(name) ? name : this.#draws].join("|"),
    );
    return options[Number((BigInt(hash) * 2654435761n) >> 24n) % options.length];
  }

  /** @param {Condition} condition */
  #holds({ name, format, options }) {
    const { dataset, intent, state } = this.#scene;
    let text = this.#values.get(name) ?? "";
    if (this.results.has(name)) {
      if (!isTrue(this.results.value(name)) && !options) return false;
      text = this.results.value(name) === null ? "" : this.results.text(name);
    }
    const value = formatted(text, format);
    if (!options)
      return isTrue(Object.hasOwn(state.variables, name) && !intent.slots.has(name) ? state.variables[name] : value);
    if (name === "installed") return true; // as in Python, when nothing says what is
    return options.some(([option, wildcard]) => {
      const others = option.startsWith("{") ? this.#values.get(strip(option, "{}")) : "";
      const isAmongThem = others ? others.split(SEPARATOR).includes(value) : false;
      return isAmongThem || fits(casefold(value), wildcard, dataset.characters);
    });
  }
}

/** Only the last "*" is ever tried again, so no wildcard is slow. @type {(text: string, wildcard: Wildcard, sets: number[][]) => boolean} */
const fits = (text, wildcard, sets) => {
  const characters = [...text];
  let [at, next, star, taken] = [0, 0, -1, 0];
  while (at < characters.length) {
    const part = wildcard[next];
    if (part === "*") [star, taken, next] = [next, at, next + 1];
    else if (typeof part === "number" ? isInSet(sets[part], characters[at]) : part === characters[at])
      [at, next] = [at + 1, next + 1];
    else if (star < 0) return false;
    else [at, next] = [++taken, star + 1];
  }
  return wildcard.slice(next).every((part) => part === "*");
};

/** @param {Scene} scene */
const systemValues = ({ dataset: { config, entries }, environment: { user = "user", host = "localhost" } }) => ({
  username: user,
  npc_name: config.name,
  creator: config.creator,
  creation_date: config.creation_date,
  computer_name: host,
  response_classes: String(entries),
});

/** @type {(numbers: number[], link: string) => string} */
const padded = (numbers, link) => numbers.map((number) => String(number).padStart(2, "0")).join(link);

/** An author's tag of the same name wins over these. @param {Scene} scene */
const lateValues = ({ intent, environment, environment: { clock } }) => ({
  date: clock ? padded([clock.getFullYear(), clock.getMonth() + 1, clock.getDate()], "-") : "",
  time: clock ? padded([clock.getHours(), clock.getMinutes()], ":") : "",
  platform: platformOf(environment),
  working_folder: "",
  description: plainDescription(intent),
  category: intent.category,
});
