import type { Pending } from "agentfold";
import { type ChatActions, type ChatState, useAgent } from "agentfold/react";
import { useEffect } from "react";
import { agent } from "../agent";
import { store } from "../store";
import { tasks } from "../tasks";
import { Message } from "./message";

const SUGGESTIONS = [
  "What is left?",
  "Add Buy candles",
  "Finish the cake",
  "Clear the finished tasks",
  "Where is my data stored?",
  "Remember that I buy candles at the market",
];

export function Chat({ id, onChange }: { id: string; onChange(): void }) {
  const chat = useAgent(agent, { store, id, deps: { tasks } });
  const { messages, status, error, pending, head, send, edit, regenerate } = chat;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the lists beside the chat follow the history
  useEffect(onChange, [head, status]);

  return (
    <section className="chat" aria-label="Copilot">
      <div className="log" role="log" aria-busy={status === "running"}>
        <div className="thread">
          {status === "idle" && messages.length === 0 && <Welcome send={send} />}
          {messages.map((message) => (
            <Message key={message.id} message={message} edit={edit} regenerate={regenerate} />
          ))}
          {pending.map((call) => (
            <Approval key={call.id} call={call} approve={chat.approve} deny={chat.deny} />
          ))}
          {status === "interrupted" && (
            <p className="notice">
              The page was closed before this answer was complete.
              <button type="button" onClick={chat.resume}>
                Continue
              </button>
            </p>
          )}
          {error && (
            <p className="notice" role="alert">
              {error.message}
            </p>
          )}
        </div>
      </div>
      <Versions branches={chat.branches} switchTo={chat.switchTo} />
      <form className="composer" action={(form) => void send(String(form.get("text")))}>
        <input name="text" aria-label="Message" placeholder="Ask the copilot" autoComplete="off" required />
        {status === "running" && (
          <button type="button" onClick={chat.stop}>
            Stop
          </button>
        )}
        <button type="submit" className="primary">
          Send
        </button>
      </form>
    </section>
  );
}

function Welcome({ send }: Pick<ChatActions, "send">) {
  return (
    <div className="welcome">
      <h2>Your copilot can read and change your tasks</h2>
      {SUGGESTIONS.map((text) => (
        <button key={text} type="button" onClick={() => send(text)}>
          {text}
        </button>
      ))}
    </div>
  );
}

function Approval({ call, approve, deny }: { call: Pending } & Pick<ChatActions, "approve" | "deny">) {
  return (
    <fieldset className="approval">
      <legend>
        Allow <code>{call.name}</code>?
      </legend>
      <pre>{JSON.stringify(call.args, null, 2)}</pre>
      <button type="button" className="primary" onClick={() => approve(call.id)}>
        Approve
      </button>
      <button type="button" onClick={() => deny(call.id, "The user said no.")}>
        Deny
      </button>
    </fieldset>
  );
}

function Versions({ branches, switchTo }: Pick<ChatState & ChatActions, "branches" | "switchTo">) {
  if (branches.length < 2) return null;
  return (
    <p className="versions">
      Version
      {branches.map(({ id, isCurrent }, index) => (
        <button
          key={id}
          type="button"
          aria-label={`Version ${index + 1}`}
          aria-pressed={isCurrent}
          onClick={() => switchTo(id)}
        >
          {index + 1}
        </button>
      ))}
    </p>
  );
}
