// How the Worker tells an object who is asking. The request is made anew, so no client can set the header.
// During a deploy the two may be of different releases, so an envelope's fields keep their meaning.

import type { IndexEntry } from "../bridge/store-extras.js";
import { AgentError } from "../errors.js";
import type { ConversationIntent } from "../http/intent.js";
import type { ChatProtocolName } from "../http/options.js";
import type { Scope } from "../types/messages.js";

/** What is used of a `DurableObjectNamespace`. */
export interface Namespace {
  idFromName(name: string): unknown;
  get(id: never): { fetch(request: never): Promise<unknown> };
}

/** The body of `run` is the client's, and that of `send` is the queued turn. */
type ToConversation =
  | Exclude<ConversationIntent, { action: "run" }>
  | { action: "run" }
  | { action: "send" }
  | { action: "cancel"; key: string };

/** `index` without an entry takes the conversation off the list. */
type ToList = { action: "list"; limit?: number; cursor?: string } | { action: "index"; entry?: IndexEntry };

interface Sender {
  owner: string;
  /** The client's id for the conversation. The first release's Worker sends none. */
  id?: string;
  scope?: Scope;
  protocol?: ChatProtocolName;
  /** Whether the route has `manage`. */
  isManaged?: boolean;
}

export type ConversationEnvelope = Sender & ToConversation;
export type ListEnvelope = Sender & ToList;
type Envelope = ConversationEnvelope | ListEnvelope;

const HEADER = "agentfold-envelope";

export function isForList(envelope: Envelope): envelope is ListEnvelope {
  return envelope.action === "list" || envelope.action === "index";
}

/** An owner's list is an object of the same class. Its name has one item, where a conversation's has two. */
function objectName(envelope: Envelope): string {
  return JSON.stringify(isForList(envelope) ? [envelope.owner] : [envelope.owner, envelope.id]);
}

export async function deliver(namespace: Namespace, envelope: Envelope, body?: string): Promise<Response> {
  if (typeof namespace?.idFromName !== "function") {
    throw new AgentError("invalid_config", "namespace must be a Durable Object binding: check its name");
  }
  const headers = { [HEADER]: encodeURIComponent(JSON.stringify(envelope)) };
  // An object is reached by its stub, so the URL names nothing.
  const request = new Request("https://conversation.invalid/", { method: "POST", headers, body });
  const stub = namespace.get(namespace.idFromName(objectName(envelope)) as never);
  return (await stub.fetch(request as never)) as Response;
}

/** As `deliver`, for a caller that is no client. Throws the object's refusal. */
export async function deliverOrThrow(
  namespace: Namespace,
  envelope: Envelope,
  body?: string,
): Promise<Response> {
  const response = await deliver(namespace, envelope, body);
  if (response.ok) return response;
  const { error } = (await response.json()) as { error: AgentError };
  throw new AgentError(error.code, error.message);
}

export function readEnvelope(request: Request): Envelope {
  const header = request.headers.get(HEADER);
  if (header) return JSON.parse(decodeURIComponent(header));
  throw new AgentError(
    "invalid_config",
    "a conversation object must be reached through routeToConversations",
  );
}
