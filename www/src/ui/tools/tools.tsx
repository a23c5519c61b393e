import { Pencil, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { CODE_TOOL } from "../../agent/code-mode";
import { SUB_AGENT } from "../../agent/sample-tools";
import { parseLabels } from "../../state/labels";
import { change, settings, type ToolSetting } from "../../state/settings";
import { hasDraft } from "../../state/tool-drafts";
import { Button, Checkbox, Labels } from "../controls";
import { ToolEditor } from "./tool-editor";

export function Tools() {
  const { tools, hasSubAgent, isCodeMode } = settings.value;
  const [editing, setEditing] = useState<{ tool?: ToolSetting }>();
  const turn = (tool: ToolSetting, isOn: boolean) =>
    change({ tools: tools.with(tools.indexOf(tool), { ...tool, isOn }) });
  return (
    <div class="scroller form">
      <div class="row">
        <h2>Tools</h2>
        {hasDraft() && <span class="chip">a new tool is unsaved</span>}
        <Button class="primary" icon={Plus} onClick={() => setEditing({})}>
          Add a tool
        </Button>
      </div>
      <p class="hint">
        Each call runs in a sandbox, which Stop or a limit ends, even within a loop. It can reach the network,
        but nothing of this page.
      </p>
      <ul class="tool-list">
        {tools.map((tool) => (
          <li key={tool.name} class="card">
            <Checkbox checked={tool.isOn} onChange={(isOn) => turn(tool, isOn)}>
              <code>{tool.name}</code>
            </Checkbox>
            {tool.needsApproval && <span class="chip">needs approval</span>}
            {hasDraft(tool) && <span class="chip">unsaved changes</span>}
            <Labels scopes={parseLabels(tool.scope)} />
            <Button icon={Pencil} label={`Edit ${tool.name}`} onClick={() => setEditing({ tool })} />
            <p class="hint">{tool.description}</p>
          </li>
        ))}
        <li class="card">
          <Checkbox checked={hasSubAgent} onChange={(isOn) => change({ hasSubAgent: isOn })}>
            <code>{SUB_AGENT.name}</code>
          </Checkbox>
          <span class="chip">sub-agent</span>
          <p class="hint">An agent of its own, with {SUB_AGENT.tools.join(" and ")}.</p>
        </li>
      </ul>
      <h2>How the model calls them</h2>
      <ul class="tool-list">
        <li class="card">
          <Checkbox checked={isCodeMode} onChange={(isOn) => change({ isCodeMode: isOn })}>
            Code mode
          </Checkbox>
          <p class="hint">
            The model gets one tool, <code>{CODE_TOOL}</code>, and writes scripts that call these tools and
            the memory's. A script runs in a sandbox, and its calls still need their approvals.
          </p>
        </li>
      </ul>
      {editing && <ToolEditor tool={editing.tool} onClose={() => setEditing(undefined)} />}
    </div>
  );
}
