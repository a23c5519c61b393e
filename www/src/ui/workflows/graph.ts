// Draws boxes and lines with React Flow, which pans, zooms and drags.
//
// This is the only file that uses React. Preact's stand-in for React would change the events of every field in the page.

import {
  Background,
  Controls,
  type Edge,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  type ReactFlowInstance,
  type XYPosition,
} from "@xyflow/react";
import "@xyflow/react/dist/style.css";
import { type ComponentChild, render } from "preact";
import { createElement, useLayoutEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { createRoot, type Root } from "react-dom/client";

export interface Box {
  id: string;
  /** A box moves with its parent. */
  parentId?: string | undefined;
  /** From the canvas's origin. */
  x: number;
  y: number;
  width: number;
  height: number;
  /** By an element with the class `drag-handle`. */
  isDraggable: boolean;
}

/** With `isInside`, a line starts below the box's head, or ends at its foot. */
export interface Line {
  from: { id: string; isInside?: boolean };
  to: { id: string; isInside?: boolean };
}

interface Scene {
  boxes: (Box & { content: ComponentChild })[];
  lines: Line[];
}

export interface DragListener {
  /** `point` is the pointer's place on the canvas. */
  onDrag(id: string, point: XYPosition): void;
  onDrop(id: string): void;
}

type BoxNode = Node<{ content: ComponentChild }>;

const NODE_TYPES = { box: BoxView };
const MARGIN = 24;
/** A whole workflow is shown at first, unless its text would then be too small to read. */
const SMALLEST_FIRST_ZOOM = 0.7;

export class Graph {
  readonly #host: HTMLElement;
  readonly #root: Root;
  readonly #listener: DragListener;
  #flow: ReactFlowInstance<BoxNode> | undefined;
  #afterStart: (() => void) | undefined;
  #scene: Scene = { boxes: [], lines: [] };
  #dragged: Pick<Node, "id" | "position"> | undefined;

  constructor(host: HTMLElement, listener: DragListener) {
    this.#host = host;
    this.#root = createRoot(host);
    this.#listener = listener;
  }

  show(scene: Scene): void {
    this.#scene = scene;
    flushSync(() => this.#draw());
  }

  /** Pans as little as brings an area of this size, at the top of the box, into view. */
  reveal(id: string, { width, height }: Pick<Box, "width" | "height">): void {
    if (!this.#flow) this.#afterStart = () => this.reveal(id, { width, height });
    const box = this.#scene.boxes.find((it) => it.id === id);
    if (!box || !this.#flow) return;
    const { x, y, zoom } = this.#flow.getViewport();
    const centre = (box.x + box.width / 2) * zoom;
    const halfWidth = (width / 2) * zoom;
    this.#flow.setViewport({
      x: clamp(x, MARGIN + halfWidth - centre, this.#host.clientWidth - MARGIN - halfWidth - centre),
      y: clamp(y, MARGIN - box.y * zoom, this.#host.clientHeight - MARGIN - (box.y + height) * zoom),
      zoom,
    });
  }

  dispose(): void {
    this.#root.unmount();
  }

  #draw(): void {
    const { boxes, lines } = this.#scene;
    const byId = new Map(boxes.map((box) => [box.id, box]));
    const nodes = boxes.map((box) => toNode(box, byId.get(box.parentId ?? "")));
    const dragged = nodes.find(({ id }) => id === this.#dragged?.id);
    if (dragged) Object.assign(dragged, this.#dragged, { zIndex: 1000 });
    const props = {
      ...FIXED_OPTIONS,
      nodes,
      edges: lines.map(toEdge),
      onInit: (flow: ReactFlowInstance<BoxNode>) => this.#start(flow),
      onNodeDrag: (event: MouseEvent | TouchEvent, node: Node) => this.#drag(event, node),
      onNodeDragStop: (_: unknown, { id }: Node) => this.#drop(id),
    };
    const extras = [createElement(Background), createElement(Controls, { showInteractive: false })];
    this.#root.render(createElement(ReactFlow<BoxNode>, props, ...extras));
  }

  #start(flow: ReactFlowInstance<BoxNode>): void {
    this.#flow = flow;
    const { clientWidth, clientHeight } = this.#host;
    const { width, height } = flow.getNodesBounds(this.#scene.boxes.map(({ id }) => id));
    const fitting = Math.min((clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
    flow.setViewport({ x: clientWidth / 2, y: MARGIN, zoom: clamp(fitting, SMALLEST_FIRST_ZOOM, 1) });
    this.#afterStart?.();
  }

  #drag(event: MouseEvent | TouchEvent, { id, position }: Node): void {
    const pointer = "touches" in event ? event.touches[0] : event;
    this.#dragged = { id, position };
    this.#draw();
    if (!pointer || !this.#flow) return;
    this.#listener.onDrag(id, this.#flow.screenToFlowPosition({ x: pointer.clientX, y: pointer.clientY }));
  }

  #drop(id: string): void {
    this.#dragged = undefined;
    this.#draw();
    this.#listener.onDrop(id);
  }
}

/** The boxes' own buttons take the focus and the keys. */
const FIXED_OPTIONS = {
  nodeTypes: NODE_TYPES,
  nodesConnectable: false,
  nodesFocusable: false,
  edgesFocusable: false,
  elementsSelectable: false,
  disableKeyboardA11y: true,
  deleteKeyCode: null,
  panActivationKeyCode: null,
  selectionKeyCode: null,
  panOnScroll: true,
  zoomOnDoubleClick: false,
  nodeDragThreshold: 4,
  nodeClickDistance: 4,
  minZoom: 0.2,
  "aria-label": "Steps",
};

function toNode(
  { id, x, y, width, height, isDraggable, content }: Scene["boxes"][number],
  parent?: Box,
): BoxNode {
  return {
    id,
    type: "box",
    parentId: parent?.id,
    position: { x: x - (parent?.x ?? 0), y: y - (parent?.y ?? 0) },
    width,
    height,
    measured: { width, height },
    draggable: isDraggable,
    dragHandle: ".drag-handle",
    // So that a drag on the empty part of a box pans the canvas. What is in the box takes the pointer back.
    style: { pointerEvents: "none" },
    data: { content },
  };
}

function toEdge({ from, to }: Line): Edge {
  const [sourceHandle, targetHandle] = [from.isInside ? "head" : "bottom", to.isInside ? "foot" : "top"];
  return {
    id: `${from.id} ${sourceHandle} ${to.id}`,
    source: from.id,
    sourceHandle,
    target: to.id,
    targetHandle,
    type: "smoothstep",
    pathOptions: { offset: 4, stepPosition: to.isInside ? 1 : 0.5 },
    interactionWidth: 0,
    domAttributes: { "aria-hidden": true },
  } as Edge;
}

function BoxView({ data }: NodeProps<BoxNode>) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (host.current) render(data.content, host.current);
  });
  useLayoutEffect(() => {
    const element = host.current;
    return () => void (element && render(null, element));
  }, []);
  const handle = (id: string, type: "source" | "target") => {
    const position = type === "source" ? Position.Bottom : Position.Top;
    return createElement(Handle, { key: id, id, type, position, className: id, isConnectable: false });
  };
  return [
    createElement("div", { key: "content", ref: host, className: "box" }),
    handle("top", "target"),
    handle("foot", "target"),
    handle("head", "source"),
    handle("bottom", "source"),
  ];
}

function clamp(value: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(value, highest));
}
