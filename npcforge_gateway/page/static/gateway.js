// The transport that talks to a gateway's native routes. No other module uses the network.

// A fallback's language model may be slow.
const PATIENCE_MILLISECONDS = 180_000;

/**
 * @param {string} endpoint The NPC's chat route, relative to the page.
 * @returns {import("./conversation.js").Transport}
 */
export function gatewayTransport(endpoint) {
  // fetch refuses an address with a password in it, which the page's own may have.
  const url = new URL(endpoint, location.origin + location.pathname);
  return {
    id: url.pathname,
    ranWhere: "on the server",

    async send(message, session, { onText }) {
      const response = await fetch(url, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ message, session, stream: true }),
        signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
      }).catch((error) => {
        throw new Error(
          error.name === "TimeoutError" ? "The gateway took too long." : "The gateway cannot be reached.",
        );
      });
      // A proxy may answer with a page of its own.
      const isStream = response.headers.get("Content-Type")?.startsWith("text/event-stream");
      const body = await (isStream ? lastEvent(response, onText) : response.json()).catch(() => null);
      if (response.ok && typeof body?.response === "string") return body;
      if (typeof body?.error === "string") throw new Error(body.error);
      if (isStream) throw new Error("The answer broke off.");
      throw new Error(`The server's answer cannot be read (HTTP ${response.status}).`);
    },

    async forget(session) {
      await fetch(`${url}/sessions/${encodeURIComponent(session)}`, { method: "DELETE", keepalive: true });
    },
  };
}

/**
 * The last event is the reply or an error. Those before it are a fallback's text as it is written.
 * @param {Response} response
 * @param {(part: string) => void} onText
 */
async function lastEvent(response, onText) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const events = (pending + read.value).split("\n\n");
    pending = events.pop() ?? "";
    for (const event of events) {
      const data = JSON.parse(event.slice(event.indexOf("data:") + "data:".length));
      if (!event.startsWith("event: text\n")) return data;
      onText(data.text);
    }
  }
  return null;
}
