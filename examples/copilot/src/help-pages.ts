import type { NewDocument } from "agentfold/memory";

const files = import.meta.glob<string>("../help/*.md", { query: "?raw", import: "default", eager: true });

/** The first line of each file is its title. */
export const helpPages: NewDocument[] = Object.entries(files).map(([path, markdown]) => {
  const [heading = "", ...body] = markdown.split(/\r?\n/);
  return { id: path.replace("../", ""), title: heading.replace("# ", ""), text: body.join("\n") };
});
