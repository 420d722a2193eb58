// One turn of a quest in a browser. It is the twin of _play.py, _progress.py and _words.py, which give the reasons.

/**
 * @typedef {Record<string, any>} Json
 * @typedef {object} Routing
 * @property {string} text
 * @property {Json} variables
 * @property {(member: string, text: string, options: Json) => Json} ask
 * @property {(when: Json, variables: Json) => boolean} meets
 */

const PREFIX = "quest.";
const STAGE = "quest.stage";
const GUESSED = "quest.guessed.";
const VERSION = 1;
const ENDINGS = ["", "s", "ed", "ing"];
const CODE = /[{}]|<[|/]|^ *\/|[a-z][._][a-z_]+ *=|[a-z]\(\)|;--|[A-Z]{4}:/;
const UNSPACED_FROM = "\u2e80";

/** @param {Json} story */
export default function (story) {
  return { route: (/** @type {Routing} */ routing) => play(story, routing) };
}

/**
 * @param {Json} story
 * @param {Routing} routing
 */
function play(story, routing) {
  const progress = new Progress(story, routing);
  progress.advance(routing.variables, progress.said);
  const opening = progress.announcements.splice(0);
  progress.said = null;
  let variables = progress.among(routing.variables);
  const guessed = Object.keys(story.facts).filter((name) => mentions(routing.text, story.facts[name].telltales));
  const guesses = Object.fromEntries(guessed.map((name) => [GUESSED + name, true]));
  let reply = routing.ask("", routing.text, { variables: { ...variables, ...guesses } });
  const isStopped = isABreak(story, routing.text, reply);
  const kind = isStopped ? "break" : kindOf(story, progress, routing.text, reply);

  if (isStopped || (reply.reason === "unknown" && kind !== "quest")) {
    reply = { ...routing.ask("", "", { afresh: true, variables }), sentiment: reply.sentiment, emoji: reply.emoji };
  }
  if (isStopped) reply = { ...reply, response: byFirmness(story.rebuffs, progress.wandering), reason: "blocked" };

  variables = reply.state.variables;
  let hint = steer(story, progress, kind, reply);
  const needsAYes = reply.calls.length > 0 && reply.permission !== "yolo";
  if (needsAYes) progress.said = reply.intent;
  else if (!reply.reason && !reply.missing.length) progress.advance(variables, reply.intent);
  if (opening.length || progress.announcements.length) hint = "";
  const rewards = progress.claimRewards(reply.sure && !needsAYes);

  variables = progress.among(variables);
  const fill = (/** @type {string} */ line) => filledIn(line, variables);
  const after = [...progress.announcements, ...rewards.map((reward) => reward.say ?? ""), hint];
  const lines = [...opening.map(fill), isStopped ? fill(reply.response) : reply.response, ...after.map(fill)];
  const quest = { stage: progress.stageName, kind, hint: fill(hint), facts: progress.facts, owed: progress.owed };
  reply = {
    ...reply,
    response: lines.filter(Boolean).join(" "),
    state: { ...reply.state, variables },
    extras: { ...reply.extras, quest },
  };
  const tool = rewards.find((reward) => reward.tool)?.tool;
  return tool ? withCall(reply, { name: tool.name, arguments: structuredClone(tool.arguments ?? {}) }) : reply;
}

class Progress {
  /** @type {string[]} */
  announcements = [];
  stageName = "";
  #story;
  #meets;

  /**
   * @param {Json} story
   * @param {Routing} routing
   */
  constructor(story, { variables, meets }) {
    const saved = variables.quest ?? { version: VERSION, reached: [], rewarded: [], wandering: 0 };
    const hasLists = Array.isArray(saved.reached) && Array.isArray(saved.rewarded);
    if (saved.version !== VERSION || !hasLists || !Number.isInteger(saved.wandering)) {
      throw new Error("The quest in this state is damaged, or was saved by a newer version of npcforge-quest.");
    }
    this.#story = story;
    this.#meets = meets;
    /** @type {string[]} */
    this.reached = [...new Set([story.start, ...saved.reached])];
    /** @type {string[]} */
    this.rewarded = [...saved.rewarded];
    /** @type {number} */
    this.wandering = saved.wandering;
    /** @type {string | null} */
    this.said = saved.said ?? null;
    this.#enter([variables[STAGE], ...[...this.reached].reverse()].find((name) => this.#exists(name)));
  }

  /** @returns {Json} */
  get stage() {
    return this.#story.stages[this.stageName];
  }

  /** @returns {Record<string, string>} */
  get facts() {
    const { stages, facts } = this.#story;
    const names = this.reached.filter((name) => this.#exists(name)).flatMap((name) => stages[name].unlocks);
    return Object.fromEntries(names.map((name) => [name, facts[name].text]));
  }

  /** @param {Json} variables */
  among(variables) {
    const others = Object.entries(variables).filter(([name]) => !name.startsWith(PREFIX));
    const facts = Object.entries(this.facts).map(([name, text]) => [PREFIX + name, text]);
    const saved = { reached: [...this.reached], rewarded: [...this.rewarded], wandering: this.wandering };
    return {
      ...Object.fromEntries([...others, ...facts]),
      [STAGE]: this.stageName,
      quest: { version: VERSION, ...saved, ...(this.said && { said: this.said }) },
    };
  }

  /**
   * @param {Json} variables
   * @param {string | null} said
   */
  advance(variables, said) {
    const seen = [this.stageName];
    const isOpen = (/** @type {Json} */ way) =>
      !seen.includes(way.to) &&
      (!way.said.length || (seen.length === 1 && way.said.includes(said))) &&
      this.#meets(way.when, this.among(variables));
    for (let way = this.stage.next.find(isOpen); way; way = this.stage.next.find(isOpen)) {
      this.#enter(way.to);
      this.announcements.push(this.stage.say);
      seen.push(way.to);
      this.wandering = 0;
    }
  }

  get owed() {
    const hasOne = (/** @type {string} */ name) => Object.keys(this.#story.stages[name].reward).length;
    return this.reached.filter((name) => this.#exists(name) && hasOne(name) && !this.rewarded.includes(name));
  }

  /** @param {boolean} withATool */
  claimRewards(withATool) {
    /** @type {Json[]} */
    const claimed = [];
    for (const name of this.owed) {
      const { reward } = this.#story.stages[name];
      if (reward.tool && (!withATool || claimed.some((each) => each.tool))) continue;
      claimed.push(reward);
      this.rewarded.push(name);
    }
    return claimed;
  }

  /** @param {unknown} name */
  #exists(name) {
    return typeof name === "string" && Object.hasOwn(this.#story.stages, name);
  }

  /** @param {string} name */
  #enter(name) {
    this.stageName = name;
    if (!this.reached.includes(name)) this.reached.push(name);
  }
}

/**
 * @param {Json} story
 * @param {Progress} progress
 * @param {string} text
 * @param {Json} reply
 * @returns {string}
 */
function kindOf(story, progress, text, reply) {
  if (reply.intent) return own(story.kinds, reply.intent) ?? "quest";
  const known = Object.keys(progress.facts).flatMap((name) => story.facts[name].topics);
  if (reply.reason !== "unknown" || mentions(text, [...story.topics, ...story.stock_topics, ...known])) return "quest";
  return new RegExp(story.expressions["small talk"], "u").test(plain(text)) ? "small talk" : "tangent";
}

/**
 * @param {Json} story
 * @param {string} text
 * @param {Json} reply
 */
function isABreak(story, text, reply) {
  if (reply.status === "exact match" || own(story.kinds, reply.intent ?? "") === "break") return false;
  if (reply.reason === "unknown" && (mentions(text, story.foreign_words) || CODE.test(text))) return true;
  return (
    (!reply.sure && new RegExp(story.expressions.break, "u").test(plain(text))) || mentions(text, story.break_phrases)
  );
}

/**
 * @param {Json} story
 * @param {Progress} progress
 * @param {string} kind
 * @param {Json} reply
 */
function steer(story, progress, kind, reply) {
  const lines = progress.stage.steer;
  if (kind === "quest") {
    if (!reply.reason) progress.wandering = 0;
    return reply.reason === "unknown" && !reply.related.length ? byFirmness(lines, 0) : "";
  }
  progress.wandering += 1;
  const overdue = progress.wandering - (kind === "small talk" ? story.patience : 0);
  return overdue > 0 && !reply.missing.length ? byFirmness(lines, overdue - 1) : "";
}

/**
 * @param {string[]} lines
 * @param {number} level
 */
function byFirmness(lines, level) {
  return lines[Math.min(level, lines.length - 1)] ?? "";
}

/**
 * @param {Json} reply
 * @param {Json} call
 */
function withCall(reply, call) {
  return {
    ...reply,
    tools: [...reply.tools, [call]],
    calls: [...reply.calls, { ...call, waits_for: [] }],
    risk: reply.risk === "destroy" ? "destroy" : "change",
    permission: "yolo",
  };
}

/**
 * @param {string} line
 * @param {Json} variables
 */
function filledIn(line, variables) {
  return line.replace(/<\|\|([^<>|]*)\|\|>/g, (_, name) => {
    const value = own(variables, name.trim()) ?? "";
    return typeof value === "string" ? value : JSON.stringify(value);
  });
}

/** @param {string} text */
function plain(text) {
  const letters = text.normalize("NFKD").replace(/[\p{Mn}\p{Cf}'’]/gu, "");
  return (letters.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
}

/**
 * @param {string} text
 * @param {string[]} phrases
 */
function mentions(text, phrases) {
  const padded = ` ${plain(text)} `;
  const forms = (/** @type {string} */ it) => [
    ...ENDINGS.map((end) => ` ${it}${end} `),
    ...(it >= UNSPACED_FROM ? [it] : []),
  ];
  return phrases.map(plain).some((it) => it && forms(it).some((form) => padded.includes(form)));
}

/**
 * @param {Json} object
 * @param {string} key
 */
function own(object, key) {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}
