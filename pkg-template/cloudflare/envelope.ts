// How the Worker tells an object who is asking. The request is made anew, so no client can set the header.

import { AgentError } from "../errors.js";
import type { ChatProtocolName } from "../http/gate.js";

export interface Envelope {
  owner: string;
  scope?: string;
  protocol?: ChatProtocolName;
}

const HEADER = "agentfold-envelope";

/** A POST if it has a body. An object is reached by its stub, so the URL names nothing. */
export function seal(envelope: Envelope, body: string | undefined): Request {
  const headers = { [HEADER]: encodeURIComponent(JSON.stringify(envelope)) };
  return new Request("https://conversation.invalid/", { method: body ? "POST" : "GET", headers, body });
}

export function unseal(request: Request): Envelope {
  const header = request.headers.get(HEADER);
  if (header) return JSON.parse(decodeURIComponent(header));
  throw new AgentError(
    "invalid_config",
    "a conversation object must be reached through routeToConversations",
  );
}
