import { useCallback, useEffect, useRef, useState } from "react";
import { useOpenId } from "./address";
import { loadOverview, type Overview } from "./api";
import { ChatView } from "./chat-view";
import { ConversationList } from "./conversation-list";
import { DemoSignIn, signOut } from "./demo-sign-in";

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export function App() {
  const openId = useOpenId();
  const { overview, error, refresh } = useOverview();
  const alert = error && <p role="alert">{error.message}</p>;
  if (overview === undefined) return alert;
  if (overview === null) return <DemoSignIn />;

  const { user, cap, left } = overview.account;
  return (
    <div className="app">
      <header>
        <h1>Support</h1>
        <span>
          {user} has {dollars.format(left)} of {dollars.format(cap)} left today
        </span>
        <button type="button" onClick={signOut}>
          Sign out
        </button>
        {alert}
      </header>
      <ConversationList conversations={overview.conversations} openId={openId} onChange={refresh} />
      <ChatView key={openId} id={openId} isCapped={left === 0} onChange={refresh} />
    </div>
  );
}

function useOverview() {
  const [overview, setOverview] = useState<Overview | null>();
  const [error, setError] = useState<Error>();
  const newest = useRef<Promise<unknown>>(undefined);

  const refresh = useCallback(() => {
    const loading = loadOverview();
    newest.current = loading;
    loading.then((loaded) => {
      if (newest.current !== loading) return;
      setOverview(loaded);
      setError(undefined);
    }, setError);
  }, []);

  useEffect(() => {
    refresh();
    // Another device may have changed the list, or a new day may have begun.
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [refresh]);

  return { overview, error, refresh };
}
