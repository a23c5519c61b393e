import { Chat, useChat } from "@ai-sdk/react";
import { readChatError, syncChat } from "agentfold/ai-sdk";
import { lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { useEffect, useState } from "react";
import { stopRun } from "./api";
import { Message, type SupportMessage } from "./message";

const SUGGESTIONS = ["Refund order 1042", "Check back in 5 seconds", "What is your returns policy?"];

interface ChatViewProps {
  id: string;
  isCapped: boolean;
  /** Called when the conversation's title or the user's spending may have changed. */
  onChange(): void;
}

export function ChatView({ id, isCapped, onChange }: ChatViewProps) {
  const [chat] = useState(
    () =>
      new Chat<SupportMessage>({
        id,
        sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
        onFinish: onChange,
      }),
  );
  const { messages, status, error, sendMessage, addToolApprovalResponse } = useChat({ chat });
  const [isLoaded, setIsLoaded] = useState(false);
  const [stopError, setStopError] = useState<Error>();
  const isBusy = status === "submitted" || status === "streaming";

  useEffect(() => {
    // This loads the history, rejoins a live answer, and brings in follow-ups.
    const sync = syncChat(chat, {
      onLoad() {
        setIsLoaded(true);
        onChange();
      },
    });
    return () => {
      sync.close();
      // The run goes on at the server.
      chat.stop();
    };
  }, [chat, onChange]);

  function send(text: string): void {
    if (text.trim()) sendMessage({ text });
  }

  function stop(): void {
    stopRun(id).then(() => setStopError(undefined), setStopError);
  }

  return (
    <main className="chat">
      <div className="scroller">
        <div role="log" aria-busy={isBusy || !isLoaded}>
          {messages.map((message) => (
            <Message key={message.id} message={message} onDecide={addToolApprovalResponse} />
          ))}
        </div>
      </div>
      {isLoaded && messages.length === 0 && !isCapped && (
        <div className="suggestions">
          {SUGGESTIONS.map((text) => (
            <button key={text} type="button" onClick={() => send(text)}>
              {text}
            </button>
          ))}
        </div>
      )}
      {error && (
        <p role="alert">
          {readChatError(error).message}{" "}
          {messages.at(-1)?.role === "user" && (
            <button type="button" onClick={() => sendMessage()}>
              Send again
            </button>
          )}
        </p>
      )}
      {isBusy && stopError && <p role="alert">The answer could not be stopped. {stopError.message}</p>}
      {isCapped && <p role="status">You have reached today's limit. It starts again at midnight UTC.</p>}
      <form action={(form) => send(String(form.get("text")))}>
        <input name="text" aria-label="Message" placeholder="How can we help?" autoComplete="off" required />
        {isBusy && (
          <button type="button" onClick={stop}>
            Stop
          </button>
        )}
        <button type="submit" className="primary" disabled={isBusy || isCapped}>
          Send
        </button>
      </form>
    </main>
  );
}
