// The editor and its graph library are downloaded when the view is first opened.

import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useEffect } from "preact/hooks";
import { attempt } from "../../state/problem";

const NOT_LOADED = {
  title: "The editor could not be downloaded",
  advice: "Check your connection, and reload the page.",
};

const loaded = signal<FunctionComponent | undefined>(undefined);

async function load(): Promise<void> {
  loaded.value = (await import("./workflows")).Workflows;
}

export function LazyWorkflows() {
  const Workflows = loaded.value;
  useEffect(() => {
    if (!Workflows) attempt(NOT_LOADED, load);
  }, [Workflows]);
  return Workflows ? <Workflows /> : null;
}
