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

    async send(message, session) {
      const response = await fetch(url, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ message, session }),
        signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
      }).catch((error) => {
        throw new Error(
          error.name === "TimeoutError" ? "The gateway took too long." : "The gateway cannot be reached.",
        );
      });
      // A proxy may answer with a page of its own.
      const body = await response.json().catch(() => null);
      if (response.ok && typeof body?.response === "string") return body;
      throw new Error(
        typeof body?.error === "string" ? body.error : `The server's answer cannot be read (HTTP ${response.status}).`,
      );
    },

    async forget(session) {
      await fetch(`${url}/sessions/${encodeURIComponent(session)}`, { method: "DELETE", keepalive: true });
    },
  };
}
