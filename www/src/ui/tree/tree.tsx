import type { ContextNode, Message } from "agentfold";
import { Columns2, GitFork, Pencil, Undo2, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { rewindTo } from "../../state/actions";
import { branch, conversationId, isRunning, nodes } from "../../state/chat";
import { view } from "../../state/view";
import { COMPOSER_ID } from "../chat/composer";
import { NodeView } from "../chat/messages";
import { Button } from "../controls";
import { Compare, tipsOf } from "./compare";
import { describe } from "./describe";
import { Graph } from "./graph";

export function Tree() {
  return <ConversationTree key={conversationId.value} />;
}

function ConversationTree() {
  const [selectedId, setSelectedId] = useState<string>();
  const [isComparing, setIsComparing] = useState(false);
  const all = nodes.value;
  if (all.length === 0) {
    return (
      <div class="empty">
        <GitFork size={28} />
        <h2>The history is a tree</h2>
        <p>
          Each message, step, sub-agent, script and fold appears here. Pick one to read it, or to rewind there
          and go another way.
        </p>
      </div>
    );
  }
  const selected = all.find(({ id }) => id === selectedId);
  const tips = tipsOf(all);
  return (
    <>
      <div class="toolbar">
        <span class="hint">
          {all.length} nodes, {tips.length === 1 ? "1 branch" : `${tips.length} branches`}
        </span>
        <Button icon={Columns2} disabled={tips.length < 2} onClick={() => setIsComparing(true)}>
          Compare branches
        </Button>
      </div>
      <Graph selectedId={selectedId} onSelect={setSelectedId} />
      {selected && <Inspector node={selected} onClose={() => setSelectedId(undefined)} />}
      {isComparing && <Compare tips={tips} onClose={() => setIsComparing(false)} />}
    </>
  );
}

function Inspector({ node, onClose }: { node: ContextNode; onClose(): void }) {
  const [first] = node.messages;
  const isOwn = node.child === undefined;
  // The composer sends no labels, so an edit would hand labelled text to any model.
  const isEditable = isOwn && node.kind === "message" && first?.role === "user" && !first.scopes?.length;

  async function goBack(to: string | undefined, toEdit?: Message["content"]) {
    if (!(await rewindTo(to, toEdit))) return;
    onClose();
    view.value = "Chat";
    requestAnimationFrame(() => document.getElementById(COMPOSER_ID)?.focus());
  }

  return (
    <section class="inspector" aria-label="The selected node">
      <div class="toolbar">
        <h2 class="ellipsis">{describe(node).who}</h2>
        {isEditable && (
          <Button
            icon={Pencil}
            disabled={isRunning.value}
            onClick={() => goBack(node.parentId, first.content)}
          >
            Edit
          </Button>
        )}
        {isOwn && (
          <Button
            class="primary"
            icon={Undo2}
            disabled={isRunning.value || node === branch.value.at(-1)}
            onClick={() => goBack(node.id)}
          >
            {node.onBranch ? "Rewind here" : "Switch to here"}
          </Button>
        )}
        <Button icon={X} label="Close the node" onClick={onClose} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus */}
      <div class="thread" tabIndex={0}>
        <NodeView key={node.id} node={node} />
      </div>
    </section>
  );
}
