import { signal } from "@preact/signals";

export const VIEWS = ["Chat", "Tree", "Timeline", "Routing", "Tools", "Memory"] as const;

/** A wide screen always shows the chat, and the tree beside it until another view is chosen. */
export const view = signal<(typeof VIEWS)[number]>("Chat");
