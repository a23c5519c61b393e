import { withTypes } from "agentfold";
import { memoryTools, recall } from "agentfold/memory";
import { z } from "zod";
import { helpMemory, preferenceMemory } from "./memories";
import { model } from "./model";
import type { tasks } from "./tasks";

const { Agent, tool } = withTypes<{ tasks: typeof tasks }>();

const listTasks = tool({
  name: "list_tasks",
  description: "Lists the user's tasks",
  parameters: z.object({}),
  idempotent: true,
  execute: (_, { deps }) => deps.tasks.all(),
});

const addTask = tool({
  name: "add_task",
  description: "Adds a task",
  parameters: z.object({ title: z.string().min(1) }),
  execute({ title }, { deps }) {
    deps.tasks.add(title);
    return `Added "${title}".`;
  },
});

const finishTask = tool({
  name: "finish_task",
  description: "Marks a task as done",
  parameters: z.object({ title: z.string() }),
  idempotent: true,
  execute({ title }, { deps }) {
    deps.tasks.setDone(title, true);
    return `Marked "${title}" as done.`;
  },
});

const deleteTasks = tool({
  name: "delete_tasks",
  description: "Deletes tasks for good",
  parameters: z.object({ titles: z.array(z.string()) }),
  needsApproval: true,
  execute: ({ titles }, { deps }) => `Deleted ${deps.tasks.delete(titles)} of your tasks.`,
});

/** Applies to search by meaning, and depends on the embedding model. README.md says how it was chosen. */
const minSimilarity = 0.2;

const preferenceTools = memoryTools(preferenceMemory, {
  write: true,
  description: "the user's preferences",
  minSimilarity,
});

export const agent = new Agent({
  model,
  system:
    "You help the user with their task list. List the tasks before you change one. " +
    "Answer questions about the app from its help pages. Save a preference only when the user asks you to. " +
    "Answer briefly, in plain text.",
  tools: [listTasks, addTask, finishTask, deleteTasks, ...preferenceTools],
  hooks: [
    recall(helpMemory, { limit: 2, minSimilarity }),
    recall(preferenceMemory, { minSimilarity, includeUnmatched: true }),
  ],
  keepPartial: true,
});
