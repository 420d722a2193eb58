// Filling in an intent's tools. Each value is quoted here for the place where it lands.

import { dumps, escaped, loads, Numeral, plain } from "../json.js";
import { encode, regex } from "../python.js";
import { textOf } from "./rendering.js";

/**
 * @import { ToolCall } from "../../npc.js"
 * @import { Tool } from "../index/intent.js"
 * @import { Renderer } from "./rendering.js"
 */

/** Marks a tag that stood outside any string in JSON text. */
const BARE = "\0";
const JSON_NUMBER = /^-?(0|[1-9]\d{0,17})(\.\d+)?$/;
const SPACE = regex(/\s/);
const IN_A_URL = /https?:\/\/[^/?'"]*([/?][^'"]*)$/;
const LEFT_OUT = ["arguments", "function", "on_failure"];

/**
 * The tool in the shape that the author gave it, and as a call.
 * @type {(renderer: Renderer, tool: Tool) => {shown: Record<string, any>, call: ToolCall}}
 */
export const rendered = (renderer, tool) => {
  renderer.results.awaited.clear();
  const [authored, filled] = [loads(tool.authored), nested(renderer, loads(tool.arguments ?? "{}"))];
  const shown = withoutArguments(renderer, authored);
  const source = (authored.get("function") ?? authored).get("arguments");
  if (source !== undefined) {
    const text = tool.arguments === null ? asJsonText(renderer, source) : dumps(filled);
    (shown.get("function") ?? shown).set("arguments", typeof source === "string" ? text : filled);
  }
  const awaited = [...renderer.results.awaited];
  if (awaited.length) shown.set("waits_for", awaited);
  return { shown: plain(shown), call: { name: tool.name, arguments: plain(filled), waits_for: awaited } };
};

/** @type {(renderer: Renderer, tool: Map<string, any>) => Map<string, any>} */
const withoutArguments = (renderer, tool) => {
  const shown = nested(renderer, new Map([...tool].filter(([key]) => !LEFT_OUT.includes(key))));
  return tool.has("function") ? shown.set("function", withoutArguments(renderer, tool.get("function"))) : shown;
};

/** @type {(renderer: Renderer, value: any) => any} */
const nested = (renderer, value) => {
  if (value instanceof Map) return new Map([...value].map(([key, part]) => [key, nested(renderer, part)]));
  if (Array.isArray(value)) return value.map((part) => nested(renderer, part));
  if (typeof value !== "string") return value;
  const isBare = value.startsWith(BARE);
  const text = withUrlsEncoded(renderer, value.slice(Number(isBare)));
  return isBare && JSON_NUMBER.test(text) ? new Numeral(text) : text;
};

/** @type {(renderer: Renderer, source: string) => string} */
const asJsonText = (renderer, source) =>
  renderer
    .parts(source)
    .map((part) => (typeof part === "string" ? part : escaped(dumps(textOf(part))).slice(1, -1)))
    .join("");

/** Percent-encode each value that lands in the path or the query of a URL. @type {(renderer: Renderer, source: string) => string} */
const withUrlsEncoded = (renderer, source) => {
  let url = "";
  const texts = renderer.parts(source).map((part) => {
    if (typeof part === "string") url = (url + part).split(SPACE).at(-1) ?? "";
    const place = typeof part !== "string" && IN_A_URL.exec(url)?.[1];
    return place ? percentEncoded(textOf(part), place.includes("?") ? /[\w.~-]/ : /[\w.~/-]/) : textOf(part);
  });
  return texts.join("");
};

/** @type {(text: string, kept: RegExp) => string} */
const percentEncoded = (text, kept) => {
  const written = encode(text).map((byte) => {
    const character = String.fromCharCode(byte);
    return kept.test(character) ? character : `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  });
  return written.join("");
};
