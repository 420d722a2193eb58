// Scoring intents against a query: by their profiles, and by their examples' share in explaining it.

import { round, setDefault, sortedBy, sum } from "../python.js";
import { confidence } from "./confidence.js";

/**
 * @import { Dataset } from "../index/dataset.js"
 * @import { Query } from "./query.js"
 * @typedef {{number: number, score: number, confidence: number, closeness: number}} Scored
 * @typedef {{query: Query, best: Scored[]}} Ranking
 * @typedef {{limit: number, conditionsMet: boolean[], among: number[]}} Search With none `among`, it is of all classes.
 */

const WORTH_COMPARING = 0.25;
const RIDGE = 0.3;
const PROFILE_SHARE = 0.7;
const DIGITS = 5;

/** As numpy rounds. Scores are rounded before they are compared, so that no last bit decides. @param {number} score */
const rounded = (score) => Math.round(score * 10 ** DIGITS) / 10 ** DIGITS;

/** @type {(dataset: Dataset, query: Query, search: Search) => Ranking} */
export const rank = (dataset, query, search) => {
  const { vectors } = dataset;
  const examples = query.features.length ? nearest(dataset, query, search) : [];
  const products = vectors.products(examples, query);
  const mix = solve(vectors.cosines(examples), products);

  /** @type {Map<number, {share: number, example: number, closeness: number}>} */
  const classes = new Map();
  for (const [row, example] of examples.entries()) {
    const closeness = rounded(products[row]);
    const own = setDefault(classes, vectors.classOf[example], () => ({ share: 0, example, closeness }));
    own.share += mix[row];
    if (closeness > own.closeness) Object.assign(own, { example, closeness });
  }
  const scored = Array.from(classes, ([number, { share, example, closeness }]) => {
    const profile = vectors.examplesOf(number).length > 1 ? vectors.profile(number) : null;
    const fit = profile
      ? sum(query.features.map((feature, at) => (profile.get(feature) ?? 0) * query.values[at]))
      : closeness;
    return {
      number,
      example,
      closeness,
      profile,
      score: round(PROFILE_SHARE * fit + (1 - PROFILE_SHARE) * share, DIGITS),
    };
  });
  const order = sortedBy(
    scored.filter(({ score }) => score > 0),
    ({ score }) => -score,
  );
  if (!order.length) return { query, best: [] };

  const [first, second] = order;
  const profile = first.profile ?? vectors.example(first.example);
  const seen = [...query.masses.keys()].filter((stem) => (profile.get(stem) ?? 0) > 0);
  const scale = confidence(dataset, query, first.score, second?.score ?? 0, seen, first.example) / first.score;
  return {
    query,
    best: order.slice(0, search.limit).map((each) => ({ ...each, confidence: round(scale * each.score, 4) })),
  };
};

/** The examples to compare the request with in full, ascending. @type {(dataset: Dataset, query: Query, search: Search) => number[]} */
const nearest = ({ vectors, conditionOf }, query, { limit, conditionsMet, among }) => {
  const wanted = Math.max(vectors.neighbours, limit);
  let examples = sortedBy(among, Number).flatMap((number) => vectors.examplesOf(number));
  if (among.length && examples.length <= wanted) return examples;
  const rough = vectors.overlap(query);
  if (!among.length) {
    let best = 0;
    for (let example = 0; example < rough.length; example++) {
      if (rough[example] && !conditionsMet[conditionOf[vectors.classOf[example]]]) rough[example] = 0;
      if (rough[example] > best) best = rough[example];
    }
    for (let example = 0; example < rough.length; example++) {
      if (rough[example] > best * WORTH_COMPARING) examples.push(example);
    }
  }
  if (examples.length <= wanted) return examples;
  const least = Float64Array.from(examples, (example) => rounded(rough[example])).sort()[examples.length - wanted];
  examples = sortedBy(
    examples.filter((example) => rounded(rough[example]) >= least),
    (example) => -rounded(rough[example]),
  );
  return sortedBy(examples.slice(0, wanted), Number);
};

/**
 * The request as a ridge least-squares mix of the examples, by Cholesky's method.
 * @param {number[][]} lower The cosines below the diagonal. They are overwritten.
 * @param {number[]} products
 */
function solve(lower, products) {
  const mix = [...products];
  for (const [number, row] of lower.entries()) {
    row.push(1 + RIDGE);
    for (let column = 0; column <= number; column++) {
      const above = lower[column];
      let rest = row[column];
      for (let at = 0; at < column; at++) rest -= row[at] * above[at];
      row[column] = column < number ? rest / above[column] : Math.sqrt(rest);
    }
    for (let at = 0; at < number; at++) mix[number] -= row[at] * mix[at];
    mix[number] /= row[number];
  }
  for (let number = mix.length - 1; number >= 0; number--) {
    mix[number] /= lower[number][number];
    for (let at = 0; at < number; at++) mix[at] -= lower[number][at] * mix[number];
  }
  return mix;
}
