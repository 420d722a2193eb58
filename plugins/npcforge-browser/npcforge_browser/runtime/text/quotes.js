// Finding quoted values in a message, and writing them.

import { rawDecode } from "../json.js";
import { head, isAlnum, regex } from "../python.js";

/** @type {Record<string, string>} */
const CLOSERS = { '"': '"', "'": "'", "`": "`", "“": "”", "„": "“", "‘": "’", "«": "»", "「": "」", "『": "』" };
const OPENER = regex(/(?:^|(?<=[\s(:,;]))["'`‘]|[“„«「『]|(?<=[\u3000-\u{10ffff}])["`]|(?<!\S)\{(?=\s*")/gu);
const LONGEST_JSON = 2000;

/**
 * Each quoted run. A quote that is never closed is an ordinary character.
 * @param {string} message
 */
export function quotedSpans(message) {
  const spans = [];
  const unclosedBefore = new Map();
  OPENER.lastIndex = 0;
  for (let opener = OPENER.exec(message); opener; opener = OPENER.exec(message)) {
    const [mark, start, position] = [opener[0], opener.index, OPENER.lastIndex];
    if (mark === "{") {
      const end = start + (rawDecode(head(message.slice(start), LONGEST_JSON))?.end ?? 0);
      if (end > start) spans.push({ start, end, text: message.slice(start, end) });
      OPENER.lastIndex = Math.max(end, position);
    } else if (position >= (unclosedBefore.get(mark) ?? 0)) {
      const lineEnd = "'‘".includes(mark) ? message.indexOf("\n", position) : -1;
      const limit = lineEnd < 0 ? message.length : lineEnd;
      const close = findCloser(message.slice(0, limit), CLOSERS[mark], position);
      if (close < 0) {
        unclosedBefore.set(mark, limit);
        continue;
      }
      const text = message.slice(position, close);
      spans.push({ start, end: close + 1, text: mark === '"' ? text.replaceAll('""', '"') : text });
      OPENER.lastIndex = close + 1;
    }
  }
  return spans;
}

/** @param {string} value */
export const quoteValue = (value) => `"${value.replaceAll('"', '""')}"`;

/** @type {(message: string, closer: string, position: number) => number} */
const findCloser = (message, closer, position) => {
  for (let found = message.indexOf(closer, position); found >= 0; found = message.indexOf(closer, found + 1)) {
    const following = message.charAt(found + 1);
    if (closer === '"' && following === '"') found++;
    else if (!("\"'’".includes(closer) && isAlnum(following) && following < "\u3000")) return found;
  }
  return -1;
};
