// The workflow on the canvas: what each box shows, and where a dragged step lands.

import { computed, effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { moveStep, stepAt, tree } from "../../state/workflows/editing";
import { passesByStep } from "../../state/workflows/progress";
import { isBeside, slotsOutside } from "../../state/workflows/slots";
import { BoxContent, dropSlotId } from "./boxes";
import { elementOf, focusSelected, wantedFocus } from "./focus";
import { type DragListener, Graph } from "./graph";
import { onCanvasKey } from "./keys";
import { CARD, layOut } from "./layout";

/** A step that is let go further than this from every slot goes back. */
const DROP_DISTANCE = 160;

/** As a text, so that the layout is made again only when they change. */
const waitingIds = computed(() => {
  const waiting = [...passesByStep.value].filter(([, passes]) =>
    passes.some(({ pending }) => pending.length > 0),
  );
  return waiting.map(([id]) => id).join(" ");
});
const layout = computed(() => layOut(tree.value, new Set(waitingIds.value.split(" "))));

export function Canvas() {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (host.current ? showGraph(host.current) : undefined), []);
  // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the buttons in it
  return <div class="workflow-canvas" ref={host} onKeyDown={onCanvasKey} />;
}

/** Gives the function that takes it down. */
function showGraph(host: HTMLElement): () => void {
  const graph = new Graph(host, DRAG_LISTENER);
  const boxOf = (id: string) => layout.peek().boxes.find((box) => box.id === id);
  const stops = [
    effect(() => {
      const { boxes, lines } = layout.value;
      untracked(() =>
        graph.show({ boxes: boxes.map((box) => ({ ...box, content: <BoxContent {...box} /> })), lines }),
      );
    }),
    waitingIds.subscribe((ids) => {
      const first = boxOf(ids.split(" ")[0] ?? "");
      if (first) graph.reveal(first.id, first);
    }),
    wantedFocus.subscribe((wanted) => {
      if (!wanted) return;
      // By then a dialog has given the focus back, and a new step has its button.
      requestAnimationFrame(() => {
        elementOf(wanted.id)?.focus({ preventScroll: true });
        graph.reveal(wanted.id, CARD);
        wantedFocus.value = undefined;
      });
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    graph.dispose();
  };
}

const DRAG_LISTENER: DragListener = {
  onDrag(id, point) {
    const step = stepAt(id);
    if (!step) return;
    const allowed = new Set(slotsOutside(step, tree.value).map((slot) => slot.id));
    let nearest = { id: "", distance: DROP_DISTANCE };
    for (const { id, x, y, width, height } of layout.value.boxes) {
      const distance = Math.hypot(x + width / 2 - point.x, y + height / 2 - point.y);
      if (allowed.has(id) && distance < nearest.distance) nearest = { id, distance };
    }
    dropSlotId.value = nearest.id;
  },
  onDrop(id) {
    const step = stepAt(id);
    const slot = step && slotsOutside(step, tree.value).find(({ id }) => id === dropSlotId.value);
    dropSlotId.value = "";
    if (step && slot && !isBeside(slot, step)) moveStep(step, slot);
    focusSelected();
  },
};
