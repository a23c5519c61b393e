import { useSyncExternalStore } from "react";
import { Chat } from "./chat";
import { ChatList, useChatList } from "./chat-list";
import { TaskList } from "./task-list";

// The address names the open conversation, so that a reload, Back and a second tab all find it.
if (!location.hash) location.replace(`#${crypto.randomUUID()}`);

function subscribeToAddress(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function App() {
  const id = useSyncExternalStore(subscribeToAddress, () => location.hash.slice(1) || "default");
  const list = useChatList();
  return (
    <main>
      <ChatList {...list} openId={id} />
      <Chat key={id} id={id} onChange={list.refresh} />
      <TaskList />
    </main>
  );
}
