// The types of an NPC that `npc-forge export --js` has written.

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export type Variables = Record<string, Json>;

/** What a conversation remembers. It is JSON, so it can go into a save game, and Python reads it too. */
export interface State {
  version: number;
  turn: number;
  variables: Variables;
}

/** All that a turn may know of the world. The defaults are fixed, so a turn is repeatable. */
export interface Environment {
  /** Picks among an intent's replies. */
  seed?: number;
  user?: string;
  host?: string;
  clock?: Date;
  platform?: string;
}

export interface Options {
  state?: State | undefined;
  environment?: Environment | undefined;
}

export interface ToolCall {
  name: string;
  arguments: Record<string, Json>;
  /** The results of earlier calls that it needs. It has placeholders for them, so only `run` can make it. */
  waits_for: string[];
}

export type Status = "exact match" | "context match" | "template match" | "probabilistic match" | "rejected";

export interface Quest {
  stage: string;
  kind: "quest" | "small talk" | "tangent" | "break";
  /** The line that steered the player back, if one did. */
  hint: string;
  /** The texts of those that are unlocked. */
  facts: Record<string, string>;
  /** The stages whose rewards are still to come. */
  owed: string[];
}

export interface Reply {
  response: string;
  status: Status;
  confidence: number;
  npc: string;
  intent: string | null;
  reason: "unknown" | "ambiguous" | "blocked" | "limit" | null;
  slots: Record<string, string>;
  /** The slots that are being asked for. */
  missing: string[];
  unexplained: string[];
  sure: boolean;
  risk: "read" | "change" | "destroy";
  permission: "ask" | "yolo";
  /** A list for each request of the message, in the shape that the author wrote. */
  tools: Record<string, Json>[][];
  /** `tools` as one list. */
  calls: ToolCall[];
  description: string;
  thinking: string | null;
  emoji: string;
  sentiment: Record<string, number>;
  related: { id: string; category: string; description: string; input: string[] }[];
  /** What a plugin adds under its name. */
  extras?: { quest?: Quest; [plugin: string]: unknown };
  state: State;
}

/** Runs one call. What it returns, text or JSON, is the output, and throwing fails the call. */
export type Tools = (call: ToolCall) => unknown;

export interface Host {
  tools: Tools;
  /** Asks the player, unless the reply's permission is "yolo". Only true is a yes. */
  confirm?: (reply: Reply) => boolean | Promise<boolean>;
}

export interface Outcome {
  status: "nothing to run" | "not permitted" | "succeeded" | "failed";
  results: { output: string; exit_code: number }[];
  /** What a workflow says once it has run. */
  response: string;
}

export const npc: {
  readonly name: string;
  readonly lang: string;
  /** Take one turn, of a new conversation unless a state is given. It runs no tool. */
  respond(text: string, options?: Options): Reply;
  /** The intents that the text may mean, best first and with no threshold. */
  rank(text: string, limit?: number, options?: Options): { intent: string; confidence: number }[];
};
export default npc;

export class Conversation {
  constructor(options?: Options);
  readonly state: State;
  say(text: string): Reply;
  /** null unsets a variable. */
  set<Given extends { [Name in keyof Given]: Json }>(variables: Given): void;
  /** Run the last reply's calls, once; await it before the next `say`. Without it, the turn stands as if they had succeeded. */
  run(host: Host): Promise<Outcome>;
}
