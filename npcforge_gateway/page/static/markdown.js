// A small part of Markdown: fences, lists, headings, inline code, bold and http(s) links.
// Italics and backslash escapes are left out, because they would eat parts of *.py, __init__ and C:\*.

import { codeBlock } from "./code.js";
import { element } from "./dom.js";

const FENCE = /^( *)(`{3,})[^`]*$/;
const HEADING = /^#{2,6} +(?=\S)/; // a single # may start a comment or a root prompt
const ITEM = /^( *)(?:-|\*(?! (?:.* )?\*(?:[ /]|$))|(\d{1,9})[.)]) +(?=\S)/; // "* 5 * * *" is a crontab line
const VERBATIM = /^(?: {4}|\t|\s*\$ )/;
const ADDRESS = /https?:\/\/(?:[^\s<>()"`]|\([^\s<>()"`]*\)){1,2000}/.source;
const INLINE = new RegExp(
  [
    /(?<!`)(?<ticks>`{1,3})(?!`)(?<code>.{1,2000}?)(?<!`)\k<ticks>(?!`)/.source,
    /(?<![^\s("'“])\*\*(?![\s*/.])(?<bold>[^*]{1,2000})(?<![\s/])\*\*(?![^\s.,:;!?)"'”])/.source,
    `\\[(?<label>[^\\[\\]]{1,300})\\]\\((?<target>${ADDRESS})\\)`,
    `\\b${ADDRESS}(?<![.,:;!?'*\\]”])`,
  ].join("|"),
  "g",
);
const HAS_MARKS = /[*`[\n]|^\s*(?:-|#+|\d+[.)]) /;

/** A stretch of text, and its twin of the same length in which marks are looked for. */
class Span {
  /**
   * @param {string} text
   * @param {string} marks
   */
  constructor(text, marks) {
    this.text = text;
    this.marks = marks;
  }

  /**
   * @param {number} start
   * @param {number} [end]
   */
  slice(start, end) {
    return new Span(this.text.slice(start, end), this.marks.slice(start, end));
  }

  lines() {
    let end = -1;
    return this.marks.split("\n").map(({ length }) => {
      end += length + 1;
      return this.slice(end - length, end);
    });
  }
}

/**
 * @param {string} text
 * @param {Iterable<string>} literals What the user wrote. Where the text repeats it, it is not Markdown.
 */
export function renderMarkdown(text, literals) {
  text = text.replaceAll("\r\n", "\n");
  let marks = text;
  for (const literal of [...literals].filter((each) => HAS_MARKS.test(each)).sort((a, b) => b.length - a.length)) {
    marks = marks.replaceAll(literal, "x".repeat(literal.length));
  }

  const blocks = document.createDocumentFragment();
  const lines = new Span(text, marks).lines();
  for (let line = lines.shift(); line; line = lines.shift()) {
    if (FENCE.test(line.marks)) blocks.append(fenced(line, lines));
    else if (HEADING.test(line.marks)) blocks.append(element("h2", {}, inline(after(HEADING, line))));
    else if (ITEM.test(line.marks)) blocks.append(list(line, lines));
    else if (line.marks.trim()) blocks.append(paragraph(line, lines));
  }
  return blocks;
}

/**
 * Like the two that follow, it takes the rest of its block off the front of `lines`.
 * @param {Span} first
 * @param {Span[]} lines
 */
function fenced(first, lines) {
  const [, indent, ticks] = FENCE.exec(first.marks) ?? [];
  const closing = new RegExp(`^ *${ticks}+\\s*$`);
  const margin = new RegExp(`^ {0,${indent.length}}`);
  const body = takeWhile(lines, (marks) => !closing.test(marks)).map((line) => after(margin, line).text);
  lines.shift();
  return element("div", { class: "panel" }, codeBlock(body.join("\n"), "code"));
}

/**
 * @param {Span} first
 * @param {Span[]} lines
 * @returns {HTMLElement}
 */
function list(first, lines) {
  const [, indent, firstNumber] = ITEM.exec(first.marks) ?? [];
  const node = element(firstNumber ? "ol" : "ul", { dir: "auto" });
  /** @param {Span} line */
  const add = (line) => {
    const number = ITEM.exec(line.marks)?.[2];
    node.append(element("li", number ? { value: number } : {}, inline(after(ITEM, line))));
  };

  add(first);
  while (lines.length) {
    const next = ITEM.exec(lines[0].marks);
    if (!next) break;
    const isDeeper = next[1].length > indent.length;
    if (!isDeeper && (next[1] !== indent || !next[2] !== !firstNumber)) break;
    const line = /** @type {Span} */ (lines.shift());
    if (isDeeper) node.lastElementChild?.append(list(line, lines));
    else add(line);
  }
  return node;
}

/**
 * @param {Span} first
 * @param {Span[]} lines
 */
function paragraph(first, lines) {
  const node = element("p", { dir: "auto" });
  const rest = takeWhile(lines, (marks) => !!marks.trim() && ![FENCE, HEADING, ITEM].some((each) => each.test(marks)));
  for (const line of [first, ...rest]) {
    node.append(line === first ? "" : "\n", VERBATIM.test(line.marks) ? line.text : inline(line));
  }
  return node;
}

/**
 * @param {Span} span
 * @returns {DocumentFragment}
 */
function inline(span) {
  const nodes = document.createDocumentFragment();
  let end = 0;
  for (const found of span.marks.matchAll(INLINE)) {
    const { ticks, bold, label, target } = found.groups ?? {};
    const whole = span.slice(found.index, found.index + found[0].length);
    nodes.append(span.text.slice(end, found.index));
    if (ticks) nodes.append(element("code", { translate: "no" }, whole.text.slice(ticks.length, -ticks.length)));
    else if (bold) nodes.append(element("strong", {}, inline(whole.slice(2, -2))));
    else if (label) nodes.append(link(whole.text.slice(-target.length - 1, -1), whole.text.slice(1, label.length + 1)));
    else nodes.append(link(whole.text, whole.text));
    end = found.index + whole.text.length;
  }
  nodes.append(span.text.slice(end));
  return nodes;
}

/**
 * @param {string} href
 * @param {string} label
 */
function link(href, label) {
  return element("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, label);
}

/**
 * @param {RegExp} opening
 * @param {Span} line
 */
function after(opening, line) {
  return line.slice(opening.exec(line.marks)?.[0].length ?? 0);
}

/**
 * @param {Span[]} lines
 * @param {(marks: string) => boolean} belongs
 */
function takeWhile(lines, belongs) {
  const end = lines.findIndex((line) => !belongs(line.marks));
  return lines.splice(0, end < 0 ? lines.length : end);
}
