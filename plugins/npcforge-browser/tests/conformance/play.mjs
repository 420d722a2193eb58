// node play.mjs MODULE < job.json: hold the job's conversations, and print what came of each turn.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { npc, Conversation } = await import(pathToFileURL(process.argv[2]));
const { conversations, outputs, clock } = JSON.parse(readFileSync(0, "utf8"));

const played = [];
for (const [seed, turns] of conversations.entries()) {
  const environment = {
    seed,
    user: "Wren",
    host: "deck",
    platform: seed % 5 ? "linux" : "macos",
    clock: new Date(clock),
  };
  const [talk, seen] = [new Conversation({ environment }), []];
  for (const { text, variables, tools } of turns) {
    talk.set(variables);
    const ranked = text.length < 300 ? npc.rank(text, 3, { state: talk.state, environment }) : [];
    const [reply, ran] = [talk.say(text), []];
    const host = (call) => {
      ran.push([call.name, call.arguments]);
      if (tools === "fail") throw new Error("It is jammed.");
      return tools === "work" ? outputs[call.name] : "{}";
    };
    const outcome = await talk.run({ tools: host, confirm: () => tools !== "refuse" });
    seen.push({ reply, ranked, ran, outcome, state: talk.state });
  }
  played.push(seen);
}
console.log(JSON.stringify(played));
