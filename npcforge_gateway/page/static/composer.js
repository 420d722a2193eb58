// The message box.

import { byId } from "./dom.js";
import { load, save } from "./storage.js";

// Safari ends a composition before the Enter that confirms it, and marks that key only by this code.
const COMPOSING = 229;

export class Composer {
  #form = /** @type {HTMLFormElement} */ (byId("composer"));
  #box = /** @type {HTMLTextAreaElement} */ (byId("message"));
  /** How many messages back the box is showing; 0 for the user's own draft. */
  #recalled = 0;
  #key;
  #history;

  /**
   * @param {string} id Tells this page's draft from others.
   * @param {() => string[]} history The messages so far, oldest first.
   * @param {(text: string) => void} onSend
   */
  constructor(id, history, onSend) {
    this.#key = `npcforge.draft.v1:${id}`;
    this.#history = history;
    this.#box.addEventListener("keydown", (event) => this.#press(event));
    this.#box.addEventListener("input", () => this.#edited());
    addEventListener("resize", () => this.#fit());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = this.#box.value.trim();
      this.#box.focus();
      if (!text) return;
      this.#write("");
      onSend(text);
    });
    this.#write(this.#box.value || String(load("sessionStorage", this.#key) ?? ""));
  }

  focus() {
    this.#box.focus();
  }

  /** Put messages back, ahead of whatever has been typed since. @param {string[]} texts */
  restore(texts) {
    this.#write([...texts, this.#box.value].filter(Boolean).join("\n"));
    this.#box.focus();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.isComposing || event.keyCode === COMPOSING || event.shiftKey || event.altKey) return;
    const { value, selectionStart, selectionEnd } = this.#box;
    // The arrows never replace what the user has typed or changed.
    const mayRecall = !value || this.#recalled > 0;
    if (event.key === "Enter") this.#form.requestSubmit();
    else if (event.key === "ArrowUp" && mayRecall && !value.slice(0, selectionStart).includes("\n")) this.#recall(1);
    else if (event.key === "ArrowDown" && mayRecall && !value.slice(selectionEnd).includes("\n")) this.#recall(-1);
    else return;
    event.preventDefault();
  }

  /** @param {number} step */
  #recall(step) {
    const texts = ["", ...new Set(this.#history().reverse())];
    const position = Math.min(Math.max(this.#recalled + step, 0), texts.length - 1);
    this.#write(texts[position]);
    this.#recalled = position;
  }

  /** @param {string} text */
  #write(text) {
    this.#box.value = text;
    this.#edited();
  }

  #edited() {
    this.#recalled = 0;
    this.#form.classList.toggle("empty", !this.#box.value.trim());
    save("sessionStorage", this.#key, this.#box.value);
    this.#fit();
  }

  #fit() {
    // The frame keeps its height meanwhile, or the transcript above would grow and lose its scroll position.
    const frame = /** @type {HTMLElement} */ (this.#box.parentElement);
    frame.style.minHeight = `${frame.offsetHeight}px`;
    this.#box.style.height = "auto";
    this.#box.style.height = `${this.#box.scrollHeight}px`;
    frame.style.minHeight = "";
  }
}
