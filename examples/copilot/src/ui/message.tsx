import type { ChatActions, ChatMessage } from "agentfold/react";
import { memo, useState } from "react";
import { Sources } from "./sources";
import { TextForm } from "./text-form";

type MessageProps = { message: ChatMessage } & Pick<ChatActions, "edit" | "regenerate">;

const NOTES: Record<string, string> = {
  queued: "Queued",
  unsent: "Not sent",
  blocked: "Blocked",
  aborted: "Stopped",
  failed: "Failed",
  max_steps: "Ran out of steps",
  length: "Cut off",
};

/** A message keeps its identity until it changes, so with `memo` only the one that streams is rendered. */
export const Message = memo(function Message({ message, edit, regenerate }: MessageProps) {
  const { id, role, content, reasoning, toolCalls, sources, status, ending } = message;
  const [isEditing, setIsEditing] = useState(false);
  const note = NOTES[status ?? ending?.status ?? ""] ?? NOTES[ending?.finishReason ?? ""];
  const isSettled = status !== "streaming" && status !== "queued";
  const endsTurn = role === "assistant" ? toolCalls.length === 0 : status === "unsent";

  if (isEditing) {
    const close = () => setIsEditing(false);
    return (
      <TextForm label="Edited message" text={content} onSave={(text) => edit(id, text)} onClose={close} />
    );
  }
  return (
    <article className={role}>
      {reasoning && (
        <details>
          <summary>Reasoning</summary>
          <pre>{reasoning}</pre>
        </details>
      )}
      {content && <p>{content}</p>}
      {toolCalls.map((call) => (
        <details key={call.id}>
          <summary>
            <code>{call.name}</code> {call.status}
          </summary>
          <pre>{JSON.stringify({ args: call.args, result: call.result }, null, 2)}</pre>
          {/* Every message is looked up, even a plain command, so these stay folded away with the call. */}
          <Sources sources={sources.filter(({ toolCallId }) => !toolCallId || toolCallId === call.id)} />
        </details>
      ))}
      {toolCalls.length === 0 && isSettled && <Sources sources={sources} />}
      <footer>
        {note}
        {isSettled && role === "user" && (
          <button type="button" onClick={() => setIsEditing(true)}>
            Edit
          </button>
        )}
        {isSettled && (endsTurn || ending) && (
          <button type="button" onClick={() => regenerate(id)}>
            {role === "user" ? "Try again" : "Regenerate"}
          </button>
        )}
      </footer>
    </article>
  );
});
