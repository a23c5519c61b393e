// Chooses a workflow, and takes it in and out of the page.

import { CodeXml, Download, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { workflowAsCode } from "../../agent/workflows/as-code";
import { downloadJson } from "../../state/download";
import { settings } from "../../state/settings";
import { valueFromText } from "../../state/workflows/input";
import {
  deleteWorkflow,
  type SavedWorkflow,
  shownId,
  workflows,
  workflowTitle,
} from "../../state/workflows/library";
import { isRunning, isRunningElsewhere } from "../../state/workflows/run";
import { DeleteButton } from "../confirm";
import { Button, Code, CopyButton, Dialog } from "../controls";
import { Starters } from "./starters";

export function Toolbar({ saved }: { saved: SavedWorkflow }) {
  const [isStarting, setIsStarting] = useState(false);
  const [code, setCode] = useState<string>();
  const { id, definition, input } = saved;
  const showCode = () => setCode(workflowAsCode(definition, valueFromText(input), settings.value));
  return (
    <div class="workflow-toolbar">
      <select
        aria-label="Workflow"
        value={id}
        disabled={isRunning.value}
        onChange={({ currentTarget }) => (shownId.value = currentTarget.value)}
      >
        {workflows.value.map((workflow) => (
          <option key={workflow.id} value={workflow.id}>
            {workflowTitle(workflow.definition)}
          </option>
        ))}
      </select>
      <Button
        icon={Plus}
        label="New workflow"
        disabled={isRunning.value}
        onClick={() => setIsStarting(true)}
      />
      <Button
        icon={Download}
        label="Export the definition"
        onClick={() => downloadJson(`${workflowTitle(definition)}.json`, definition)}
      />
      <Button icon={CodeXml} label="Copy the workflow as code" onClick={showCode} />
      <DeleteButton
        name={workflowTitle(definition)}
        consequence="Its latest run is deleted with it."
        disabled={isRunning.value || isRunningElsewhere.value}
        onDelete={() => deleteWorkflow(saved)}
      />
      {isStarting && (
        <Dialog title="New workflow" isNarrow onClose={() => setIsStarting(false)}>
          <Starters onDone={() => setIsStarting(false)} />
        </Dialog>
      )}
      {code && (
        <Dialog
          title="This workflow as a program"
          actions={<CopyButton text={code} />}
          onClose={() => setCode(undefined)}
        >
          <p class="hint">
            It has the models and tools that the steps name. Keys are read from the environment.
          </p>
          <Code>{code}</Code>
        </Dialog>
      )}
    </div>
  );
}
