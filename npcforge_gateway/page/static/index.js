// The index works without this. It adds what only the browser knows or can do.

import { copyButton } from "./code.js";

// Behind a proxy, the server may not know its public address.
for (const node of document.querySelectorAll(".base-url")) {
  node.textContent = new URL("v1", location.origin + location.pathname).href;
}

for (const block of document.querySelectorAll("[data-copy]")) {
  const shown = /** @type {HTMLElement} */ (block.firstElementChild);
  block.append(copyButton(shown, shown.textContent ?? "", block.getAttribute("data-copy") ?? ""));
}
