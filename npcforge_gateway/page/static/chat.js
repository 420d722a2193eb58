// The chat view. It reaches the NPC only through the transport that it is given.

import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { announce, byId } from "./dom.js";
import { Transcript } from "./transcript.js";
import { Voice } from "./voice.js";

/**
 * @typedef {object} Npc
 * @property {string} name
 * @property {string} lang
 * @property {boolean} speaks Whether its config asks for a voice.
 * @property {string} [ranWhere]
 */

/**
 * Bring the markup of chat.html to life.
 * @param {import("./conversation.js").Transport} transport
 */
export function startChat(transport) {
  const { name = "", lang = "", speaks } = byId("chat").dataset;
  const npc = { name, lang, speaks: speaks === "true", ranWhere: transport.ranWhere };
  const voice = new Voice(npc, transport.id);
  const composer = new Composer(transport.id, () => conversation.turns.map((turn) => turn.meaning ?? turn.text), say);

  const conversation = new Conversation(transport, (answered) => {
    transcript.show(conversation);
    if (answered) voice.read(byId("log").children[conversation.turns.indexOf(answered)]);
  });

  const transcript = new Transcript(npc, {
    choose(turn, phrase, number) {
      // While a near-tie is open, its number is the one answer that keeps the values of the request.
      if (turn === conversation.turns.at(-1) && turn.reply?.reason === "ambiguous") say(String(number), phrase);
      else say(phrase);
      keepFocus();
    },
    decide(yes) {
      conversation.asking?.answer(yes);
      keepFocus();
    },
    retry() {
      conversation.resume();
      keepFocus();
    },
    edit: () => composer.restore(conversation.withdraw()),
  });

  /**
   * @param {string} text
   * @param {string} [meaning]
   */
  function say(text, meaning) {
    voice.hush();
    conversation.say(text, meaning);
  }

  /** On a touch screen, focus in the box would cover half of the reply with a keyboard. */
  function keepFocus() {
    if (matchMedia("(pointer: coarse)").matches) byId("scroller").focus({ preventScroll: true });
    else composer.focus();
  }

  for (const starter of byId("welcome").querySelectorAll("button")) {
    starter.addEventListener("click", () => {
      say(starter.textContent ?? "");
      keepFocus();
    });
  }
  byId("restart").addEventListener("click", () => {
    voice.hush();
    conversation.restart();
    announce("A new conversation has started.");
    keepFocus();
  });

  transcript.show(conversation);
  transcript.goLive();
  // In a frame, the focus is the outer page's until the user gives it.
  if (parent === window && !matchMedia("(pointer: coarse)").matches) composer.focus();
}
