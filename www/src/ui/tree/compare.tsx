import type { ContextNode } from "agentfold";
import { useState } from "preact/hooks";
import { rewindTo } from "../../state/actions";
import { isRunning, nodes } from "../../state/chat";
import { addUp, type Spending } from "../../state/spending";
import { NodeView } from "../chat/messages";
import { Button, Dialog } from "../controls";
import { formatUsage } from "../format";
import { describe } from "./describe";

/** The last node of each branch, oldest first. */
export function tipsOf(all: ContextNode[]): ContextNode[] {
  const own = all.filter(({ child }) => child === undefined);
  const parents = new Set(own.map(({ parentId }) => parentId));
  return own.filter(({ id }) => !parents.has(id));
}

export function Compare({ tips, onClose }: { tips: ContextNode[]; onClose(): void }) {
  const [chosen, setChosen] = useState([tips.length - 2, tips.length - 1]);
  const [left = [], right = []] = chosen.map((index) => pathTo(tips[index]));
  const shared = left.filter((node, index) => node === right[index]).length;
  return (
    <Dialog title="Compare branches" onClose={onClose}>
      <p class="hint">
        Shown from where they part. They share {shared === 1 ? "1 node" : `${shared} nodes`} before that.
      </p>
      <div class="comparison">
        {[left, right].map((path, side) => {
          const name = side === 0 ? "Left branch" : "Right branch";
          const own = path.slice(shared);
          return (
            <section key={name} aria-label={name}>
              <div class="row">
                <select
                  aria-label={name}
                  value={chosen[side]}
                  onChange={(event) => setChosen(chosen.with(side, Number(event.currentTarget.value)))}
                >
                  {tips.map((tip, index) => (
                    <option key={tip.id} value={index}>
                      {index + 1}. {describe(tip).what}
                    </option>
                  ))}
                </select>
                <Button disabled={isRunning.value} onClick={() => rewindTo(path.at(-1)?.id).then(onClose)}>
                  Go on from this one
                </Button>
              </div>
              <p class="hint">{formatUsage(totalOf(own))}</p>
              <div class="thread">
                {own.map((node) => (
                  <NodeView key={node.id} node={node} />
                ))}
              </div>
            </section>
          );
        })}
      </div>
    </Dialog>
  );
}

function pathTo(tip: ContextNode | undefined): ContextNode[] {
  const byId = new Map<string | undefined, ContextNode>(nodes.value.map((node) => [node.id, node]));
  const path = [];
  for (let node = tip; node; node = byId.get(node.parentId)) path.push(node);
  return path.reverse();
}

/** With the sub-agents that the steps called. */
function totalOf(path: ContextNode[]): Spending {
  const counted = new Set<string | undefined>(path.map(({ id }) => id));
  for (const { id, parentId, child } of nodes.value) {
    if (child !== undefined && counted.has(parentId)) counted.add(id);
  }
  return addUp(nodes.value.filter(({ id }) => counted.has(id)).map(({ usage }) => usage));
}
