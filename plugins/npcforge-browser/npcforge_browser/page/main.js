// The exported page. The NPC's module has run before this one, and a host's script runs after it.

import { startChat } from "#page/chat.js";
import { offerToParent } from "./frame.js";
import { LocalTransport } from "./transport.js";

const shared = /** @type {{npcforge?: any}} */ (globalThis);
const transport = new LocalTransport(shared.npcforge);
startChat(transport);

shared.npcforge = { connect: transport.connect.bind(transport, "script"), set: transport.set.bind(transport) };
if (parent !== window) offerToParent(transport);
