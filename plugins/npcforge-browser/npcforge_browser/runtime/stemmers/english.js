// The English stemmer of Snowball 3. A "Y" stands for a "y" that is a consonant.

const EXCEPTIONS = new Map([
  ...pairs("skis:ski skies:sky idly:idl gently:gentl ugly:ugli early:earli only:onli singly:singl"),
  ...pairs("sky:sky news:news howe:howe atlas:atlas cosmos:cosmos bias:bias andes:andes"),
]);
const STEP_2 = new Map([
  ...pairs("tional:tion enci:ence anci:ance abli:able entli:ent izer:ize ization:ize ational:ate ation:ate ator:ate"),
  ...pairs("alism:al aliti:al alli:al fulness:ful ousli:ous ousness:ous iveness:ive iviti:ive biliti:ble bli:ble"),
  ...pairs("ogist:og ogi:og fulli:ful lessli:less li:"),
]);
const STEP_3 = new Map(pairs("tional:tion ational:ate alize:al icate:ic iciti:ic ical:ic ful: ness: ative:"));
const ENDING_2 = new RegExp(`(?:${[...STEP_2.keys()].join("|")})$`);
const ENDING_3 = new RegExp(`(?:${[...STEP_3.keys()].join("|")})$`);
const ENDING_4 = /(?:al|ance|ence|er|ic|able|ible|ant|ement|ment|ent|ism|ate|iti|ous|ive|ize|ion)$/;
const FIRST_REGION = /^(?:arsen|commun|emerg|gener|inter|later|organ|past|univers|[^aeiouy]*[aeiouy]+[^aeiouy])/u;
const SECOND_REGION = /^[^aeiouy]*[aeiouy]+[^aeiouy]/u;
const SHORT_SYLLABLE = /(?:[^aeiouy][aeiouy][^aeiouywxY]|^[aeiouy][^aeiouy]|past)$/u;

/** @param {string} text */
function pairs(text) {
  return text.split(" ").map((pair) => /** @type {[string, string]} */ (pair.split(":")));
}

/** @param {string} typed */
export function stem(typed) {
  if (EXCEPTIONS.has(typed) || [...typed].length < 3) return EXCEPTIONS.get(typed) ?? typed;
  const bare = typed.replace(/^'/, "");
  const marked = bare.replace(/^y/, "Y").replace(/([aeiouy])y/g, "$1Y");
  const first = FIRST_REGION.exec(marked)?.[0].length ?? marked.length;
  const second = first + (SECOND_REGION.exec(marked.slice(first))?.[0].length ?? marked.length - first);
  let word = withoutTense(withoutPlural(marked), first).replace(/(?<=.[^aeiouy])[yY]$/su, "i");

  let [rest, ending] = cut(word, ENDING_2);
  const mayGo = ending === "ogi" ? rest.endsWith("l") : ending !== "li" || /[cdeghkmnrt]$/.test(rest);
  if (ending && rest.length >= first && mayGo) word = rest + STEP_2.get(ending);
  [rest, ending] = cut(word, ENDING_3);
  if (ending && rest.length >= (ending === "ative" ? second : first)) word = rest + STEP_3.get(ending);
  [rest, ending] = cut(word, ENDING_4);
  if (rest.length >= second && (ending !== "ion" || /[st]$/.test(rest))) word = rest;
  [rest, ending] = cut(word, /(?:e|(?<=l)l)$/);
  if (rest.length >= second || (ending === "e" && rest.length >= first && !SHORT_SYLLABLE.test(rest))) word = rest;
  return marked === bare ? word : word.replaceAll("Y", "y");
}

/** The word before the longest of some endings, and that ending. @type {(word: string, endings: RegExp) => string[]} */
const cut = (word, endings) => {
  const at = endings.exec(word)?.index ?? word.length;
  return [word.slice(0, at), word.slice(at)];
};

/** @param {string} whole */
function withoutPlural(whole) {
  const [word] = cut(whole, /'(?:s'?)?$/);
  const [rest, ending] = cut(word, /(?:sses|ied|ies|us|ss|s)$/);
  if (ending === "sses") return `${rest}ss`;
  if (ending === "ied" || ending === "ies") return rest + ([...rest].length > 1 ? "i" : "ie");
  return ending === "s" && /[aeiouy]./s.test(rest) ? rest : word;
}

/**
 * @param {string} word
 * @param {number} first Where its first region begins.
 */
function withoutTense(word, first) {
  const [rest, ending] = cut(word, /(?:eed|ed|ing)(?:ly)?$/);
  if (ending.startsWith("eed")) return rest.length >= first && !/^(?:proc|exc|succ)$/.test(rest) ? `${rest}ee` : word;
  if (ending === "ing" && /^[^aeiouy]y$/u.test(rest)) return `${rest.slice(0, -1)}ie`;
  if (ending === "ing" && /^(?:inn|out|cann|herr|earr|even)$/.test(rest)) return word;
  if (!ending || !/[aeiouy]/.test(rest)) return word;
  if (/(?:at|bl|iz)$/.test(rest)) return `${rest}e`;
  if (/([bdfgmnprt])\1$/.test(rest)) return /^[aeo]..$/.test(rest) ? rest : rest.slice(0, -1);
  return rest.length === first && SHORT_SYLLABLE.test(rest) ? `${rest}e` : rest;
}
