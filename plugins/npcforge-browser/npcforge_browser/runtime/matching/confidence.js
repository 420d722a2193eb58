// From scores to a confidence. The constants are those of confidence.py, which says how they were fitted.

import { FAMILY } from "../index/features.js";
import { lookUp, sum } from "../python.js";
import { TIE_RATIO } from "./request.js";

/**
 * @import { Dataset } from "../index/dataset.js"
 * @import { Query } from "./query.js"
 */

const [BASE, PER_LOG_SCORE, PER_MARGIN, PER_LOG_EXPLAINED] = [3.83, 2.9, 5.5, 1.2];
const SURE = 3.4;
const [MOST_DOUBT, WHOLE, FEW_EXAMPLES] = [5.5, 0.8, 3];
const TIED = 0.85;

/**
 * `seen` holds the query's stems that the best intent has, and `example` is its nearest.
 * @type {(dataset: Dataset, query: Query, best: number, second: number, seen: number[], example: number) => number}
 */
export const confidence = (dataset, query, best, second, seen, example) => {
  const explained = sum(seen.map((stem) => lookUp(query.masses, stem)));
  let evidence =
    BASE +
    PER_LOG_SCORE * Math.log(best) +
    PER_MARGIN * (best - second) +
    PER_LOG_EXPLAINED * Math.log(explained + 0.1) -
    loneWordDoubt(dataset, query, seen, example);
  evidence += dataset.vectors.leniency * Math.min(1, Math.max(0, 1 - evidence / SURE));
  const odds = (7 / 3) * (27 / 7) ** (evidence / SURE);
  return Math.min(odds / (1 + odds), second >= TIE_RATIO * best ? TIED : 0.7 + (0.3 * explained) / query.totalMass);
};

/**
 * Evidence against a match that rests on one word, when the request has others.
 * @type {(dataset: Dataset, query: Query, seen: number[], example: number) => number}
 */
const loneWordDoubt = ({ language, vectors, authored }, query, seen, example) => {
  const shared = new Set();
  let left = 0;
  for (const word of new Set(query.words)) {
    const sense = query.senses.get(word);
    if (language.lightWords.has(sense?.word ?? word)) continue;
    if (!sense || !seen.includes(sense.stem)) left++;
    else if (!language.questionWords.has(sense.word)) shared.add(sense.stem);
  }
  if (shared.size > 1 || (shared.size && !left)) return 0;

  const stems = [...vectors.example(example)].filter(([feature]) => vectors.keys[feature] < FAMILY);
  /** @param {number[][]} entries */
  const mass = (entries) => sum(entries.map(([, value]) => Math.fround(value * value)));
  const isPartial = mass(stems.filter(([feature]) => seen.includes(feature))) < WHOLE * mass(stems);
  const thinness = Math.min(1, FEW_EXAMPLES / Math.max(authored[vectors.classOf[example]], 1)) ** 2;
  return thinness * (isPartial ? MOST_DOUBT : Math.min(left, MOST_DOUBT));
};
