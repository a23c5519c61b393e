// The workflows in `localStorage`, and which of them this tab shows.

import { computed } from "@preact/signals";
import { indexedDBStore } from "agentfold/stores";
import { persisted } from "../persisted";
import { attempt } from "../problem";
import { sampleInputOf } from "./input";
import { type DraftDefinition, readTree, stepsIn, writeTree } from "./tree";

export interface SavedWorkflow {
  id: string;
  definition: DraftDefinition;
  /** As it was typed. */
  input: string;
  /** The latest run, with the definition that it began under, and its error's message, which the history lacks. */
  run?: { id: string; definition: DraftDefinition; error?: string | undefined };
}

/** Holds each workflow's latest run. */
export const runStore = indexedDBStore("agentfold-playground-workflows");

export const workflows = persisted<SavedWorkflow[]>("workflows", [], {
  example: [{ id: "", definition: {}, input: "" }],
  upgrade: (saved) => saved.filter(({ definition }) => isReadable(definition)),
});

export const shownId = persisted("workflow", "", { area: "sessionStorage" });

export const shown = computed(
  () => workflows.value.find(({ id }) => id === shownId.value) ?? workflows.value.at(-1),
);

export function addWorkflow(definition: DraftDefinition, input = sampleInputOf(definition)): void {
  const id = crypto.randomUUID();
  workflows.value = [...workflows.value, { id, definition, input }];
  shownId.value = id;
}

export function changeWorkflow(id: string, changes: Partial<SavedWorkflow>): void {
  workflows.value = workflows.value.map((saved) => (saved.id === id ? { ...saved, ...changes } : saved));
}

export function renameModelInWorkflows(id: string, newId: string): void {
  const renamed = (name: unknown) => (name === id ? newId : name);
  workflows.value = workflows.value.map((saved) => {
    const root = readTree(saved.definition);
    const naming = stepsIn(root).filter(({ fields }) => [fields.model].flat().includes(id));
    for (const { fields } of naming) fields.model = [fields.model].flat().map(renamed);
    return naming.length > 0 ? { ...saved, definition: writeTree(saved.definition, root) } : saved;
  });
}

export function deleteWorkflow({ id, run }: SavedWorkflow): Promise<void> {
  const about = {
    title: "The workflow could not be deleted",
    advice: "Stop its run in any other tab, and try again.",
  };
  return attempt(about, async () => {
    if (run) await runStore.delete(run.id);
    workflows.value = workflows.value.filter((saved) => saved.id !== id);
  });
}

/** A model or a tool that is not here is no reason to refuse a file: the editor marks the step. */
export function importWorkflow(file: File): Promise<void> {
  const advice = 'Choose a file from Export, or any definition that starts with { "version": 1, "step": … }.';
  return attempt({ title: `${file.name} could not be imported`, advice }, async () => {
    const definition = JSON.parse(await file.text());
    if (definition?.version !== 1) throw new Error("Its version must be 1.");
    readTree(definition);
    addWorkflow(definition);
  });
}

export function workflowTitle({ name }: DraftDefinition): string {
  return typeof name === "string" && name.trim() ? name : "Untitled workflow";
}

function isReadable(definition: DraftDefinition): boolean {
  try {
    return Boolean(readTree(definition));
  } catch {
    return false;
  }
}
