import type { Part } from "../types/messages.js";

const NOTE = "[The files that you made in your last reply]";

/** What a user says after a step, to show a reply's files to a model that cannot take them within the reply. */
export function shownAsUsers(files: Part[]): Part[] {
  return files.length > 0 ? [{ type: "text", text: NOTE }, ...files] : [];
}
