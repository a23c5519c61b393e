import { persisted } from "./persisted";

export const VIEWS = ["Chat", "Tree", "Timeline", "Routing", "Tools", "Memory", "Workflows"] as const;

/** A wide screen shows the chat beside every view but Workflows, and the tree until another is chosen. */
export const view = persisted<(typeof VIEWS)[number]>("view", "Chat", {
  area: "sessionStorage",
  // A reload comes back to what may be waiting: the chat, or a workflow.
  upgrade: (stored) => (stored === "Workflows" ? stored : "Chat"),
});
