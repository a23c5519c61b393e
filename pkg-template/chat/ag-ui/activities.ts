// The activities of one reply that outlast a reload.
//
// No event takes an activity away. So each has the same id in a stream and in a history, and a client that rejoins a
// reply replaces those that it has loaded.

import { type FilePart, urlOf } from "../content.js";
import { hash } from "../hash.js";
import type { ShownProviderCall } from "../provider-calls.js";
import type { ShownSource } from "../sources.js";

export interface ActivityMessage {
  id: string;
  role: "activity";
  activityType: string;
  content: object;
}

export class ReplyActivities {
  readonly #questionId: string;
  readonly #counts = new Map<string, number>();

  constructor(questionId = "start") {
    this.#questionId = questionId;
  }

  source(source: ShownSource): ActivityMessage {
    const { toolCallId, id, url, title, text } = source;
    if (toolCallId) return message(this.#numbered(`${toolCallId}-source`), "source", source);
    return message(this.#idFrom("source", id ?? url ?? `${title} ${text}`), "source", source);
  }

  file(file: FilePart): ActivityMessage {
    const content = { mediaType: file.mediaType, url: urlOf(file), name: file.name };
    return message(this.#idFrom("file", content.url), "file", content);
  }

  providerCall(call: ShownProviderCall): ActivityMessage {
    return message(`${this.#questionId}-provider-call-${call.id}`, "provider-call", call);
  }

  /** A count alone would not do, since a response that continues a reply does not know what came before it. */
  #idFrom(type: string, identity: string): string {
    return this.#numbered(`${this.#questionId}-${type}-${hash(identity)}`);
  }

  #numbered(prefix: string): string {
    const count = this.#counts.get(prefix) ?? 0;
    this.#counts.set(prefix, count + 1);
    return `${prefix}-${count}`;
  }
}

function message(id: string, activityType: string, content: object): ActivityMessage {
  return { id, role: "activity", activityType, content };
}
