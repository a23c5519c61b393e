// One action of a chat, from its plan to the end of its run.

import type { Agent } from "../agent.js";
import { callListener } from "../bridge/subscribers.js";
import { checkAgent } from "../chat/check-agent.js";
import { headOf } from "../chat/transcript.js";
import type { AgentContext } from "../context.js";
import type { AgentEvent, Run } from "../types/events.js";
import { LiveStep } from "./live-step.js";
import type { Outgoing, Plan } from "./plans.js";
import type { Addition } from "./recorded.js";
import { type PageRunOptions, withDeps } from "./run-options.js";
import type { ChatOptions } from "./types.js";

/** What a chat's runs are made with. It is read anew for each run. */
export interface ChatSetup {
  agent: Agent | (() => Agent);
  options: PageRunOptions & ChatOptions;
}

export interface Action {
  plan(context: AgentContext): Plan;
  /** What the user typed for it. */
  message?: Outgoing;
  /** The pending id that it answers. */
  answers?: string;
  /** Set if it only moves the head. */
  isMove?: boolean;
}

export class Task {
  readonly action: Action;
  readonly live = new LiveStep();
  /** Whether it changed the conversation, or found nothing to change. */
  hasEffect = false;
  /** Resolves `ended`. The task may have been performed, or dropped. */
  end = () => {};
  readonly ended = new Promise<void>((resolve) => {
    this.end = resolve;
  });
  readonly #getSetup: () => ChatSetup;
  readonly #controller = new AbortController();
  readonly #additions: Addition[] = [];
  #started: { plan: Plan; head: string } | undefined;
  #run: Run | undefined;

  constructor(action: Action, getSetup: () => ChatSetup) {
    this.action = action;
    this.#getSetup = getSetup;
  }

  /** The user's message, until the history has it. `head` is the history's. */
  unrecorded(head: string | undefined): Outgoing | undefined {
    const { message } = this.action;
    // Where an edit belongs is not known before its plan is.
    if (!this.#started) return message?.replaces === undefined ? message : undefined;
    return this.hasBegunAt(head) ? undefined : this.#started.plan.question;
  }

  /** Whether a history with this head holds the start of the task's run. */
  hasBegunAt(head: string | undefined): boolean {
    return this.#started !== undefined && head !== this.#started.head;
  }

  /** Gives what the run has added since the last call. */
  takeAdditions(): Addition[] {
    return this.#additions.splice(0);
  }

  abort(): void {
    this.#controller.abort();
  }

  steer({ content }: Outgoing): boolean {
    return !this.#controller.signal.aborted && (this.#run?.steer(content) ?? false);
  }

  /** Calls `onChange` whenever there is more to show. If nothing comes of the task, the head stays where it was. */
  async perform(context: AgentContext, conversationId: string, onChange: () => void): Promise<void> {
    const origin = headOf(context);
    const plan = this.action.plan(context);
    if (plan.from !== undefined) context.restore(plan.from);
    const head = headOf(context);
    this.#started = { plan, head };
    const unsubscribe = context.subscribe(onChange);
    onChange();
    try {
      if (plan.question || plan.answers) await this.#follow(context, plan, conversationId, onChange);
      else if (context.$store()) await context.save();
      this.hasEffect = !plan.question;
    } finally {
      unsubscribe();
      this.hasEffect ||= headOf(context) !== head;
      if (!this.hasEffect && head !== origin) await moveBack(context, origin);
    }
  }

  async #follow(context: AgentContext, plan: Plan, conversationId: string, onChange: () => void) {
    this.#run = this.#start(context, plan, conversationId);
    for await (const event of this.#run) {
      if (event.type === "message")
        this.#additions.push({ ...event, hasProviderCalls: this.live.hasProviderCalls });
      if (event.type === "tool_result")
        this.#additions.push({ ...event, sources: this.live.citedBy(event.id) });
      this.live.take(event);
      this.#report(event);
      onChange();
    }
  }

  #start(context: AgentContext, { question, answers }: Plan, $conversationId: string): Run {
    const { agent: given, options: all } = this.#getSetup();
    const agent = checkAgent(typeof given === "function" ? given() : given);
    const { store: _store, id: _id, onEvent: _onEvent, ...settings } = all;
    const options = {
      partials: true,
      ...withDeps(settings),
      signal: this.#controller.signal,
      $conversationId,
    };
    if (!question) return agent.resume(context, { ...options, ...answers });
    const { id, content, scopes } = question;
    const named = { ...options, context, $inputId: id };
    return agent.run([{ role: "user", content, scopes }], named);
  }

  #report(event: AgentEvent): void {
    callListener(() => this.#getSetup().options.onEvent?.(event), "chat");
  }
}

/** A run that was stopped before it began may have stored the move. */
async function moveBack(context: AgentContext, head: string): Promise<void> {
  context.restore(head);
  // The task's own failure is the one to report.
  if (context.$store()) await context.save().catch(() => {});
}
