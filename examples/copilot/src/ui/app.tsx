import { useSyncExternalStore } from "react";
import { Chat } from "./chat";
import { ChatList, useChatList } from "./chat-list";
import { MeaningSwitch } from "./meaning-switch";
import { PreferenceList, usePreferenceList } from "./preference-list";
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
  const preferences = usePreferenceList();

  function refreshLists(): void {
    list.refresh();
    preferences.refresh();
  }

  return (
    <main>
      <ChatList {...list} openId={id} />
      <Chat key={id} id={id} onChange={refreshLists} />
      <aside>
        <TaskList />
        <PreferenceList {...preferences} />
        <MeaningSwitch />
      </aside>
    </main>
  );
}
