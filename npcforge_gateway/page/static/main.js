// The chat page as a gateway serves it.

import { startChat } from "./chat.js";
import { byId } from "./dom.js";
import { gatewayTransport } from "./gateway.js";

startChat(gatewayTransport(byId("chat").dataset.endpoint ?? ""));
