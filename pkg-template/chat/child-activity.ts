// What a run's sub-agents do, as items that a client keeps up to date by their ids.

import type { AgentEvent } from "../types/events.js";
import type { ToolCall } from "../types/messages.js";
import { toText, urlOf } from "./content.js";
import { LiveFindings } from "./findings.js";
import { hash } from "./hash.js";
import type { Activity, Disclosure } from "./protocol.js";
import type { ShownSource } from "./sources.js";

type ChildEvent = Extract<AgentEvent, { type: "child" }>;

interface Child {
  id: string;
  name: string;
  /** The child that started it. */
  parentId?: string;
  status: string;
  /** Of its latest reply. */
  text: string;
  sources: ShownSource[];
}

/** An item is sent whole, so it is sent again only when its text has grown by this share. The total stays linear. */
const GROWTH = 1 / 16;

export class ChildActivity {
  readonly #disclosure: Disclosure;
  readonly #show: (activity: Activity) => void;
  readonly #children = new Map<string, { child: Child; shownLength: number; findings: LiveFindings }>();
  readonly #calls = new Map<string, object>();

  /** `resumed` are calls that began in an earlier response. */
  constructor(disclosure: Disclosure, resumed: ToolCall[], show: (activity: Activity) => void) {
    for (const { id, args } of resumed) this.#calls.set(id, { args });
    this.#disclosure = disclosure;
    this.#show = show;
  }

  take({ id, name, event }: ChildEvent, parentId?: string): void {
    if (!this.#children.has(id)) {
      const child = { id, name, parentId, status: "running", text: "", sources: [] };
      this.#children.set(id, { child, shownLength: 0, findings: this.#findingsOf(child) });
      this.#change(id, {});
    }
    if (event.type === "child") this.take(event, id);
    else this.#takeOwn(id, event);
  }

  /** The response ends. */
  end(isPaused: boolean): void {
    for (const { findings } of this.#children.values()) findings.end(isPaused);
  }

  /** Files and calls are items of their own, since a child is sent again as its text grows. */
  #findingsOf({ id: childId, sources }: Child): LiveFindings {
    return new LiveFindings({
      source: (source) => sources.push(source),
      file: (file) => {
        const data = { childId, mediaType: file.mediaType, url: urlOf(file), name: file.name };
        this.#show({ type: "child-file", id: `${childId}-${hash(data.url)}`, data });
      },
      providerCall: (call) =>
        this.#show({ type: "child-provider-call", id: `${childId}-${call.id}`, data: { ...call, childId } }),
    });
  }

  #takeOwn(id: string, event: AgentEvent): void {
    const findings = this.#children.get(id)?.findings;
    findings?.take(event);
    switch (event.type) {
      case "step_start":
        this.#change(id, { text: "" });
        break;
      case "retry":
        findings?.discardAttempt();
        this.#change(id, { text: "" });
        break;
      case "text_delta":
        this.#addText(id, event.content);
        break;
      case "message":
        this.#change(id, { text: event.content });
        break;
      case "tool_call":
        this.#changeCall(id, event, { args: event.args });
        break;
      case "tool_progress":
        this.#changeCall(id, event, { progress: event.data });
        break;
      case "tool_result": {
        const result = event.isError ? this.#disclosure.toolError(toText(event.result)) : event.result;
        this.#changeCall(id, event, { progress: undefined, result, isError: event.isError });
        this.#calls.delete(event.id);
        break;
      }
      case "done":
        findings?.end(event.result.status === "paused");
        this.#change(id, {
          status: event.result.blocked ? "blocked" : event.result.status,
          text: event.result.text,
        });
        break;
      case "error":
        findings?.end(false);
        this.#change(id, { status: "failed", text: "" });
        break;
    }
  }

  #addText(id: string, delta: string): void {
    const known = this.#children.get(id);
    if (!known) return;
    known.child.text += delta;
    if (known.child.text.length >= known.shownLength * (1 + GROWTH)) this.#change(id, {});
  }

  #change(id: string, change: Partial<Child>): void {
    const known = this.#children.get(id);
    if (!known) return;
    known.shownLength = Object.assign(known.child, change).text.length;
    this.#show({ type: "child", id, data: { ...known.child, sources: [...known.child.sources] } });
  }

  #changeCall(childId: string, { id, name }: { id: string; name: string }, change: object): void {
    const call = { id, name, childId, ...this.#calls.get(id), ...change };
    this.#calls.set(id, call);
    this.#show({ type: "child-call", id, data: call });
  }
}
