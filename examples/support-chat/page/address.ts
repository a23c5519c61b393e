// The address names the open conversation, so that a reload or another device finds it.

import { useEffect, useState } from "react";

export function openNewConversation(): void {
  location.hash = crypto.randomUUID();
}

export function useOpenId(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    function follow() {
      if (!location.hash) history.replaceState(null, "", `#${crypto.randomUUID()}`);
      setHash(location.hash);
    }
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return hash.slice(1);
}
