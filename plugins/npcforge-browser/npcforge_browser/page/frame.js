// The page around an iframe as the host, by messages. Each has `npcforge`, the version of this protocol, and a `type`.

const VERSION = 1;
// A host that has lost a call would otherwise hold up the conversation for ever.
const PATIENCE_MILLISECONDS = 180_000;

/** @param {import("./transport.js").LocalTransport} transport */
export function offerToParent(transport) {
  /** @type {Map<unknown, (answer: {result?: any, error?: unknown}) => void>} */
  const waiting = new Map();
  let origin = "*";

  /** @param {object} message */
  const post = (message) => parent.postMessage({ npcforge: VERSION, ...message }, origin);

  /** @type {import("../npc.js").Tools} */
  const tools = (call) =>
    new Promise((resolve, reject) => {
      // Not a counter, or a late answer from before a reload would settle another call.
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      const timer = setTimeout(() => waiting.get(id)?.({ error: "It took too long." }), PATIENCE_MILLISECONDS);
      waiting.set(id, ({ result, error }) => {
        waiting.delete(id);
        clearTimeout(timer);
        if (error === undefined || error === null) resolve(result);
        else reject(error instanceof Error ? error : new Error(String(error)));
      });
      post({ type: "call", id, call: { name: call.name, arguments: call.arguments } });
    });

  addEventListener("message", ({ source, origin: sender, data }) => {
    if (source !== parent || data?.npcforge !== VERSION) return;
    if (data.type === "set") transport.set(data.variables);
    if (data.type === "result") waiting.get(data.id)?.(data);
    if (data.type === "connect") {
      // A page in a file or a sandbox has no origin that a message can name.
      origin = sender.startsWith("http") ? sender : "*";
      transport.connect("parent", {
        tools: data.tools ? tools : undefined,
        onStart: () => post({ type: "start" }),
        onReply: (reply, variables) => post({ type: "reply", reply, variables }),
      });
    }
  });
  post({ type: "ready" });
}
