// Places a workflow on the canvas, from top to bottom. A definition holds no positions, so they follow from its order.

import { END, START } from "../../state/workflows/editing";
import { type Slot, slotAt } from "../../state/workflows/slots";
import type { Column, Step } from "../../state/workflows/tree";
import type { Box, Line } from "./graph";
import { describeCondition } from "./step-types";

export const CARD = { width: 232, height: 54 };
const SLOT = { width: 24, height: 24 };
const LABEL = { width: CARD.width, height: 24 };
const APPROVAL_HEIGHT = 156;
const GAP = 10;
/** The room in which the lines to and from several columns bend. */
const BEND = 34;
const PADDING = 14;

export type Content =
  | { kind: "step"; step: Step }
  | { kind: "slot"; slot: Slot; within?: Step | undefined }
  | { kind: "label"; text: string }
  | { kind: "start" }
  | { kind: "end" };

interface Layout {
  /** In the order in which they are read, so each comes after its parent. */
  boxes: (Box & Content)[];
  lines: Line[];
}

/** A step whose id is in `waitingIds` gets room for its approval. */
export function layOut(root: Column, waitingIds: Set<string>): Layout {
  const placer = new Placer(waitingIds);
  placer.put({ kind: "start" }, START, CARD, { centre: 0, top: 0 });
  const last = placer.placeColumn(root, { id: START }, { centre: 0, top: CARD.height + GAP });
  placer.put({ kind: "end" }, END, CARD, { centre: 0, top: last.y + last.height + GAP });
  placer.lines.push({ from: { id: last.id }, to: { id: END } });
  return placer;
}

interface Place {
  centre: number;
  top: number;
  parent?: Step | undefined;
}

class Placer implements Layout {
  readonly boxes: Layout["boxes"] = [];
  readonly lines: Line[] = [];
  readonly #waitingIds: Set<string>;

  constructor(waitingIds: Set<string>) {
    this.#waitingIds = waitingIds;
  }

  put(content: Content, id: string, size: typeof CARD, { centre, top, parent }: Place): Box {
    const isDraggable = content.kind === "step";
    const box = {
      ...content,
      ...size,
      id,
      x: centre - size.width / 2,
      y: top,
      parentId: parent?.id,
      isDraggable,
    };
    this.boxes.push(box);
    return box;
  }

  /** Gives the column's last box. */
  placeColumn(column: Column, source: Line["from"], place: Place, label?: string): Box {
    let { top } = place;
    let from = source;
    const next = (box: Box) => {
      this.lines.push({ from, to: { id: box.id } });
      from = { id: box.id };
      top = box.y + box.height + GAP;
      return box;
    };
    const putSlot = (index: number) => {
      const slot = slotAt(column, index);
      return next(this.put({ kind: "slot", slot, within: place.parent }, slot.id, SLOT, { ...place, top }));
    };

    if (label !== undefined)
      next(this.put({ kind: "label", text: label }, `${column.id} label`, LABEL, place));
    let last = putSlot(0);
    for (const [index, step] of column.steps.entries()) {
      next(this.#placeStep(step, { ...place, top }));
      last = putSlot(index + 1);
    }
    return last;
  }

  #placeStep(step: Step, place: Place): Box {
    const height = CARD.height + (this.#waitingIds.has(step.id) ? APPROVAL_HEIGHT : 0);
    const box = this.put({ kind: "step", step }, step.id, { width: widthOf(step), height }, place);
    const room = step.columns.length > 1 ? BEND : GAP;
    let left = box.x + PADDING;
    for (const column of step.columns) {
      const width = columnWidth(column);
      const inner = { centre: left + width / 2, top: box.y + CARD.height + room, parent: step };
      const last = this.placeColumn(column, { id: step.id, isInside: true }, inner, labelOf(step, column));
      this.lines.push({ from: { id: last.id }, to: { id: step.id, isInside: true } });
      box.height = Math.max(box.height, last.y + last.height + room - box.y);
      left += width + PADDING;
    }
    return box;
  }
}

function widthOf({ columns }: Step): number {
  const inner = columns.reduce((sum, column) => sum + columnWidth(column) + PADDING, PADDING);
  return columns.length > 0 ? inner : CARD.width;
}

function columnWidth({ steps }: Column): number {
  return Math.max(CARD.width, ...steps.map(widthOf));
}

export function labelOf({ type, columns }: Step, column: Column): string | undefined {
  if (type !== "branch") return column.key;
  return column === columns.at(-1) ? "Otherwise" : `If ${describeCondition(column.when)}`;
}
