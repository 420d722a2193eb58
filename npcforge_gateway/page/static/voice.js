// Reading replies aloud with the browser's own voice.

import { byId } from "./dom.js";
import { load, save } from "./storage.js";

export class Voice {
  #isOn = false;
  #lang;

  /**
   * @param {import("./chat.js").Npc} npc
   * @param {string} id Tells this NPC's setting from others.
   */
  constructor({ speaks, lang }, id) {
    this.#lang = lang;
    if (!speaks || !window.speechSynthesis) return;
    const key = `npcforge.voice.v1:${id}`;
    const toggle = byId("voice");
    this.#isOn = load("localStorage", key) !== false;
    toggle.hidden = false;
    toggle.setAttribute("aria-pressed", String(this.#isOn));
    toggle.addEventListener("click", () => {
      this.hush();
      this.#isOn = !this.#isOn;
      toggle.setAttribute("aria-pressed", String(this.#isOn));
      save("localStorage", key, this.#isOn);
    });
    addEventListener("pagehide", () => this.hush());
  }

  /** Say the prose of a reply on the screen, without its blocks of code. @param {Element} reply */
  read(reply) {
    if (!this.#isOn) return;
    const blocks = /** @type {NodeListOf<HTMLElement>} */ (reply.querySelectorAll(".prose > :not(.panel)"));
    // biome-ignore lint/performance/useDomNodeTextContent: the breaks between a list's items are the voice's pauses
    const utterance = new SpeechSynthesisUtterance(Array.from(blocks, (block) => block.innerText).join("\n"));
    utterance.lang = this.#lang;
    if (utterance.text) speechSynthesis.speak(utterance);
  }

  hush() {
    if (this.#isOn) speechSynthesis.cancel();
  }
}
