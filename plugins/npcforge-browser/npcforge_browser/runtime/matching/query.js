// A request's words as a vector, with typos and synonyms read as the words that the NPC knows.

import { FAMILY, FAMILY_WEIGHTS, FIRST_STRANGER, featureKeys, LIGHT_WEIGHT } from "../index/features.js";
import { lookUp, maxBy, round, setDefault, sortedBy, sum } from "../python.js";

/**
 * @import { Dataset } from "../index/dataset.js"
 * @import { Sense } from "../index/vocabulary.js"
 *
 * @typedef {object} Query
 * @property {string[]} words
 * @property {Map<string, Sense>} senses How each known word is read.
 * @property {number[]} features Those that the NPC has, stems first.
 * @property {number[]} values
 * @property {Map<number, number>} masses What each known stem weighs, in unknown words.
 * @property {number} totalMass
 */

/** Unknown features count in the vector's length. @type {(dataset: Dataset, words: string[]) => Query} */
export const makeQuery = (dataset, words) => {
  const [{ vectors, language }, senses] = [dataset, chooseSenses(dataset, words)];
  const [unknown, strangers] = [vectors.unknownWeight, new Map()];
  /** @type {Map<number, {weight: number, credit: number}>} */
  const said = new Map();
  const stems = words.map((word) => {
    const sense = senses.get(word);
    const stem = sense?.stem ?? setDefault(strangers, word, () => FIRST_STRANGER + strangers.size);
    const weight = sense ? vectors.weights[stem] : unknown * (language.lightWords.has(word) ? LIGHT_WEIGHT : 1);
    said.set(stem, { weight, credit: sense?.credit ?? 1 });
    return stem;
  });

  const masses = new Map();
  let [totalMass, credited, strange] = [0, 0, 0];
  for (const [stem, { weight, credit }] of sortedBy(said, ([number]) => number)) {
    const mass = (weight / unknown) ** 2;
    [totalMass, credited] = [totalMass + mass, credited + mass * credit];
    if (stem < FIRST_STRANGER) masses.set(stem, mass * credit);
    else strange += weight * weight;
  }

  const features = [];
  let missing = 0;
  for (const key of featureKeys(
    words.map((word) => senses.get(word)?.word ?? word),
    stems,
  )) {
    const feature = vectors.find(key);
    if (feature >= 0) features.push(feature);
    else if (key >= FAMILY) missing += FAMILY_WEIGHTS[Math.floor(key / FAMILY)] ** 2;
  }
  const weights = features.map((feature) => vectors.weights[feature]);
  const scale =
    credited / totalMass / Math.sqrt(sum(weights.map((weight) => weight * weight)) + unknown ** 2 * missing + strange);
  return { words, senses, features, values: weights.map((weight) => weight * scale), masses, totalMass };
};

/**
 * Where a word can be read in several ways, take the one in the example that best fits the whole request.
 * @type {(dataset: Dataset, words: string[]) => Map<string, Sense>}
 */
const chooseSenses = ({ vectors, vocabulary }, words) => {
  const known = [...new Set(words)].filter((word) => vocabulary.senses(word).length);
  const all = known.flatMap(vocabulary.senses);
  if (all.length === known.length) return new Map(known.map((word, at) => [word, all[at]]));

  const credits = new Map(sortedBy(all, (sense) => sense.credit).map((sense) => [sense.stem, sense.credit]));
  const features = sortedBy(credits.keys(), (stem) => stem);
  const fit = vectors.overlap({
    features,
    values: features.map((stem) => vectors.weights[stem] * lookUp(credits, stem)),
  });
  /** @param {Sense} sense */
  const support = ({ credit, stem }) =>
    round(credit * vectors.examplesWith(stem).reduce((best, example) => Math.max(best, fit[example]), 0), 5);
  return new Map(
    known.map((word) => {
      const senses = vocabulary.senses(word);
      return [word, (senses.length > 1 && maxBy(senses, support)) || senses[0]];
    }),
  );
};
