import type { ContextNode } from "agentfold";
import { type HierarchyNode, type HierarchyPointNode, stratify, tree } from "d3-hierarchy";

export const CARD = { width: 168, height: 46 };
const PITCH = { x: CARD.width + 14, y: CARD.height + 22 };
const MARGIN = 12;

/** Its `x` and `y` are its card's top left corner. */
export type Placed = HierarchyPointNode<ContextNode>;

interface Layout {
  /** Oldest first. */
  placed: Placed[];
  width: number;
  height: number;
}

/** The parent of every first message. It is not drawn. */
const ROOT = { id: "" } as ContextNode;

export function layOut(nodes: ContextNode[]): Layout {
  const parentOf = (node: ContextNode) => (node === ROOT ? undefined : `#${node.parentId ?? ""}`);
  const hierarchy = stratify<ContextNode>()
    .id(({ id }) => `#${id}`)
    .parentId(parentOf)([ROOT, ...nodes]);
  // A sub-agent's run goes to the right of the step that follows its call.
  hierarchy.sort((a, b) => Number(a.data.child !== undefined) - Number(b.data.child !== undefined));
  const placed = place(hierarchy, nodes);
  const left = placed.reduce((least, { x }) => Math.min(least, x), Number.POSITIVE_INFINITY);
  let [width, height] = [0, 0];
  for (const point of placed) {
    point.x += MARGIN - left;
    point.y += MARGIN - PITCH.y;
    width = Math.max(width, point.x + CARD.width + MARGIN);
    height = Math.max(height, point.y + CARD.height + MARGIN);
  }
  return { placed, width, height };
}

function place(hierarchy: HierarchyNode<ContextNode>, nodes: ContextNode[]): Placed[] {
  const root = tree<ContextNode>()
    .nodeSize([PITCH.x, PITCH.y])
    .separation(() => 1)(hierarchy);
  const byNode = new Map(root.descendants().map((point) => [point.data, point]));
  return nodes.flatMap((node) => byNode.get(node) ?? []);
}

/** From the bottom of the parent to the top of the child. */
export function edgePath({ x, y, parent }: Placed): string | undefined {
  if (!parent?.parent) return;
  const [fromX, fromY, toX] = [parent.x + CARD.width / 2, parent.y + CARD.height, x + CARD.width / 2];
  const middle = (fromY + y) / 2;
  return `M${fromX},${fromY} C${fromX},${middle + 8} ${toX},${middle - 8} ${toX},${y}`;
}
