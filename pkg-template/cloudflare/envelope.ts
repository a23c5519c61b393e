// How the Worker tells an object who is asking. The request is made anew, so no client can set the header.
// During a deploy the two may be of different releases, so an envelope's fields keep their meaning.

import { AgentError } from "../errors.js";
import type { Intent } from "../http/gate.js";
import type { ChatProtocolName } from "../http/options.js";
import type { Scope } from "../types/messages.js";

export interface Envelope {
  action: Intent["action"];
  owner: string;
  /** The client's id for the conversation. The first release's Worker sends none. */
  id?: string;
  scope?: Scope;
  protocol?: ChatProtocolName;
}

const HEADER = "agentfold-envelope";

/** An object is reached by its stub, so the URL names nothing. */
export function seal(envelope: Envelope, body: string | undefined): Request {
  const headers = { [HEADER]: encodeURIComponent(JSON.stringify(envelope)) };
  return new Request("https://conversation.invalid/", { method: "POST", headers, body });
}

export function unseal(request: Request): Envelope {
  const header = request.headers.get(HEADER);
  if (header) return JSON.parse(decodeURIComponent(header));
  throw new AgentError(
    "invalid_config",
    "a conversation object must be reached through routeToConversations",
  );
}
