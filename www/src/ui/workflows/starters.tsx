// The ways to begin a workflow: from a template, from nothing, from a description, or from a file.

import type { AgentError } from "agentfold";
import { FilePlus, Sparkles, Upload, Workflow } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { explain } from "../../agent/advice";
import { draftWorkflow } from "../../agent/workflows/draft";
import { templatesFor } from "../../agent/workflows/templates";
import { persisted } from "../../state/persisted";
import type { Problem } from "../../state/problem";
import { settings } from "../../state/settings";
import { EMPTY } from "../../state/workflows/editing";
import { textFromValue } from "../../state/workflows/input";
import { addWorkflow, importWorkflow } from "../../state/workflows/library";
import type { DraftDefinition } from "../../state/workflows/tree";
import { Button, Field, FileButton } from "../controls";
import { Choice } from "./choice";
import { focusSelected } from "./focus";

const wish = persisted("workflow-wish", "", { area: "sessionStorage" });

export function Starters({ onDone }: { onDone?(): void }) {
  function start(definition: DraftDefinition, input?: string) {
    addWorkflow(definition, input);
    onDone?.();
    focusSelected();
  }

  return (
    <>
      <div class="choices">
        {templatesFor(settings.value.chains.model).map(({ definition, input }) => (
          <Choice
            key={definition.name}
            icon={Workflow}
            title={definition.name ?? ""}
            purpose={definition.description ?? ""}
            onChoose={() => start({ ...definition }, textFromValue(input))}
          />
        ))}
        <Choice
          icon={FilePlus}
          title="Empty workflow"
          purpose="Add the steps yourself."
          onChoose={() => start(EMPTY, "Hello")}
        />
      </div>
      <DraftForm onDraft={start} />
      <div class="row">
        <FileButton
          icon={Upload}
          accept=".json,application/json"
          onFile={(file) => importWorkflow(file).then(onDone)}
        >
          Import a definition
        </FileButton>
      </div>
    </>
  );
}

function DraftForm({ onDraft }: { onDraft(definition: DraftDefinition): void }) {
  const [stopper, setStopper] = useState<AbortController>();
  const [failure, setFailure] = useState<Problem>();
  useEffect(() => () => stopper?.abort(), [stopper]);

  async function draft() {
    const controller = new AbortController();
    setStopper(controller);
    setFailure(undefined);
    try {
      const definition = await draftWorkflow(wish.value, settings.value, controller.signal);
      if (definition) onDraft(definition);
    } catch (error) {
      setFailure(await explain(error as AgentError, settings.value));
    } finally {
      setStopper(undefined);
    }
  }

  return (
    <>
      <Field label="Or describe it, and the connected model drafts it">
        <textarea
          class="growing"
          placeholder="For each customer in a list, look them up and email a renewal offer."
          value={wish.value}
          onInput={({ currentTarget }) => (wish.value = currentTarget.value)}
        />
      </Field>
      <div class="row">
        <Button
          class="primary"
          icon={Sparkles}
          disabled={Boolean(stopper) || !wish.value.trim()}
          onClick={draft}
        >
          {stopper ? "Drafting…" : "Draft it"}
        </Button>
        {stopper && <Button onClick={() => stopper.abort()}>Stop drafting</Button>}
      </div>
      {failure && (
        <p class="error" role="alert">
          <strong>No draft was made.</strong> {failure.title}. {failure.detail?.slice(0, 400)}
        </p>
      )}
    </>
  );
}
