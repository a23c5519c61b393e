import { signal } from "@preact/signals";

export const VIEWS = ["Chat", "Tree", "Timeline", "Routing", "Tools", "Memory", "Workflows"] as const;

/** A wide screen shows the chat beside every view but Workflows, and the tree until another is chosen. */
export const view = signal<(typeof VIEWS)[number]>("Chat");
