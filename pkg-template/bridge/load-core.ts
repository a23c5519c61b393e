import { canLoad } from "./core.js";

/** Not a literal in the import, so that no bundler follows it and gives a user of `slim` a second binary. */
const MAIN_ENTRY = ["agentfold"];

/** For a sub-path that a program may use before it imports agentfold itself, or without ever doing so. */
export async function loadCore(): Promise<void> {
  if (canLoad()) return;
  // Where that fails, `core` says what is missing.
  await import(/* webpackIgnore: true */ /* @vite-ignore */ MAIN_ENTRY.join()).catch(() => {});
}
