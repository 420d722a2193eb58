// Whether the conditions in a `when` hold.

import { asNumber, dumps, isTrue } from "../json.js";
import { casefold } from "../python.js";

/** @type {(when: Record<string, any>, facts: Map<string, any>) => boolean} */
export const meets = (when, facts) =>
  Object.entries(when).every(([name, wanted]) => holds(wanted, facts.get(name) ?? null));

/** @type {(wanted: any, actual: any) => boolean} */
const holds = (wanted, actual) => {
  if (wanted === null || typeof wanted === "boolean") return isTrue(actual) === Boolean(wanted);
  if (Array.isArray(wanted)) return wanted.some((each) => holds(each, actual));
  if (typeof wanted === "string") {
    return actual !== null && casefold(typeof actual === "string" ? actual : dumps(actual)) === casefold(wanted);
  }
  const number = asNumber(actual);
  const { min = number, max = number } = typeof wanted === "number" ? { min: wanted, max: wanted } : wanted;
  return number !== null && min <= number && number <= max;
};
