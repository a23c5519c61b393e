// Turns what a user does into the tasks of a session.

import type { Part } from "../types/messages.js";
import type { Pending } from "../types/pending.js";
import { newOutgoing, type Outgoing, planAnswer, planMessage, planRegenerate } from "./plans.js";
import type { Session } from "./session.js";
import { type Action, type ChatSetup, Task } from "./task.js";
import type { ChatActions } from "./types.js";

export function actionsOn(session: Session, getSetup: () => ChatSetup): ChatActions {
  const { outbox } = session;
  const enqueue = (action: Action) => session.enqueue(new Task(action, getSetup));
  const post = (message: Outgoing) => enqueue({ message, plan: (context) => planMessage(context, message) });

  function neverThrowing<Args extends unknown[]>(act: (...args: Args) => Promise<boolean>) {
    return (...args: Args) => act(...args).catch((error) => session.refuse(error));
  }

  function answer(id: string, kind: Pending["kind"], value: unknown): Promise<boolean> {
    return enqueue({ answers: id, plan: (context) => planAnswer(context, id, kind, value) });
  }

  async function send(input: string | Part[]): Promise<boolean> {
    const message = newOutgoing(input);
    outbox.removeUnsent();
    return post(message);
  }

  async function steer(input: string | Part[]): Promise<boolean> {
    return session.steer(newOutgoing(input)) || send(input);
  }

  async function edit(messageId: string, input: string | Part[]): Promise<boolean> {
    const unsent = outbox.unsent.find(({ id }) => id === messageId);
    const message = newOutgoing(input, unsent ? unsent.replaces : String(messageId));
    if (unsent) return sendAgain({ ...message, id: unsent.id });
    if (session.withdraw(messageId)) return post({ ...message, id: messageId, replaces: undefined });
    outbox.removeUnsent();
    session.abort();
    return post(message);
  }

  function sendAgain(message: Outgoing): Promise<boolean> {
    outbox.removeUnsent(message.id);
    return post(message);
  }

  function regenerate(given?: string): Promise<boolean> {
    // As `onClick`, it is given an event.
    const messageId = typeof given === "string" ? given : undefined;
    const unsent = outbox.unsent.filter(({ id }) => messageId === undefined || id === messageId).at(-1);
    if (unsent) return sendAgain(unsent);
    session.abort();
    return enqueue({ plan: (context) => planRegenerate(context, messageId) });
  }

  async function switchTo(id: string): Promise<boolean> {
    // During a run this id is soon out of date, and would lead into the middle of that run.
    if (id === session.state.head && session.state.status === "running") return true;
    session.abort();
    return enqueue({ isMove: true, plan: () => ({ from: String(id) }) });
  }

  return {
    send: neverThrowing(send),
    steer: neverThrowing(steer),
    stop: () => session.stop(),
    approve: (id) => answer(id, "approval", true),
    deny: (id, reason) => answer(id, "approval", { approved: false, reason }),
    respond: (id, result) => answer(id, "result", result),
    resume: () => enqueue({ plan: () => ({ answers: {} }) }),
    edit: neverThrowing(edit),
    regenerate,
    switchTo,
  };
}
