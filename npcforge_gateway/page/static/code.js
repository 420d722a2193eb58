// Commands and other text that has to be read, and copied, exactly.

import { announce, button, element, icon } from "./dom.js";

// These would hide or reorder a part of a command that the reader is about to run.
const INVISIBLE = /([\0-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff])/;
const COPIED_MILLISECONDS = 1600;

/**
 * @param {string} text
 * @param {"command" | "code" | "output" | "value"} kind
 */
export function codeBlock(text, kind) {
  const shown = exactly(text);
  return element("div", { class: kind === "command" ? "code shell" : "code" }, shown, copyButton(shown, text, kind));
}

/** @param {string} text */
export function exactly(text) {
  const shown = element("pre", { translate: "no" });
  for (const [index, part] of text.split(INVISIBLE).entries()) shown.append(index % 2 ? escaped(part) : part);
  return shown;
}

/**
 * @param {HTMLElement} shown
 * @param {string} text
 * @param {string} noun
 */
export function copyButton(shown, text, noun) {
  const label = `Copy the ${noun}`;
  const node = button(
    { class: "button plain copy", "aria-label": label, title: label },
    press,
    icon("copy"),
    icon("done"),
  );
  let timer = 0;

  async function press() {
    if (!(await copy(text, shown))) return announce(`The ${noun} is selected. The browser would not copy it.`);
    announce("Copied.");
    node.classList.add("copied");
    clearTimeout(timer);
    timer = setTimeout(() => node.classList.remove("copied"), COPIED_MILLISECONDS);
  }
  return node;
}

/** @param {string} character */
function escaped(character) {
  const code = character.charCodeAt(0).toString(16);
  const name = code.length > 2 ? `\\u${code.padStart(4, "0")}` : `\\x${code.padStart(2, "0")}`;
  return element("mark", { title: "An invisible character" }, name);
}

/**
 * @param {string} text
 * @param {HTMLElement} shown
 */
async function copy(text, shown) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page on plain http has no clipboard object, but may still copy a selection.
    /** @param {ClipboardEvent} event */
    const fill = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    getSelection()?.selectAllChildren(shown);
    document.addEventListener("copy", fill);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    if (isCopied) getSelection()?.removeAllRanges();
    return isCopied;
  }
}
