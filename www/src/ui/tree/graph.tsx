// Draws the nodes that are in view. Arrow keys move the selection along the tree.

import { Lock } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { branch, nodes } from "../../state/chat";
import { endingOf } from "../../state/endings";
import { describe } from "./describe";
import { CARD, edgePath, layOut, type Placed } from "./layout";

interface GraphProps {
  selectedId?: string;
  onSelect(id: string): void;
}

/** Drawn beyond the view, and the step in which a scroll redraws. */
const BAND_PX = 400;

export function Graph({ selectedId, onSelect }: GraphProps) {
  const { placed, width, height } = useMemo(() => layOut(nodes.value), [nodes.value]);
  const viewport = useRef<HTMLDivElement>(null);
  const [row, setRow] = useState(0);
  const [column, setColumn] = useState(0);
  const head = branch.value.at(-1);
  const current =
    placed.find(({ data }) => data.id === selectedId) ??
    placed.find(({ data }) => data === head) ??
    placed[0];
  // The calls that a script makes at the same time can lie side by side in their hundreds.
  const isNear = ({ x, y }: Placed) => isInBand(y, row, innerHeight) && isInBand(x, column, innerWidth);
  const drawn = placed.filter((point) => point === current || isNear(point));

  useLayoutEffect(() => {
    const card = viewport.current?.querySelector<HTMLElement>('[tabindex="0"]');
    if (viewport.current?.contains(document.activeElement)) card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [current?.data.id]);

  function onScroll({ currentTarget }: { currentTarget: HTMLElement }) {
    setRow(Math.floor(currentTarget.scrollTop / BAND_PX));
    setColumn(Math.floor(currentTarget.scrollLeft / BAND_PX));
  }

  function onKeyDown(event: KeyboardEvent) {
    const next = current && neighbour(current, event.key, placed);
    if (!next) return;
    event.preventDefault();
    onSelect(next.data.id);
  }

  return (
    <div class="graph" ref={viewport} onScroll={onScroll}>
      <div class="canvas" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {drawn.map((point) => (
            <path key={point.data.id} d={edgePath(point)} class={point.data.onBranch ? "on-branch" : ""} />
          ))}
        </svg>
        {drawn.map((point) => {
          const { data: node, x, y } = point;
          const { tone, who, what } = describe(node);
          const ending = endingOf(node);
          return (
            <button
              key={node.id}
              type="button"
              class={`node ${tone} ${node.onBranch ? "" : "off-branch"}`}
              style={{ left: `${x}px`, top: `${y}px`, width: `${CARD.width}px`, height: `${CARD.height}px` }}
              tabIndex={point === current ? 0 : -1}
              aria-pressed={node.id === selectedId}
              onClick={() => onSelect(node.id)}
              onKeyDown={onKeyDown}
            >
              <small>
                <span class="ellipsis">{who}</span>
                {node.messages.some((message) => message.scopes) && (
                  <Lock size={11} role="img" aria-label="labelled" />
                )}
              </small>
              {ending && <span class="mark">{ending.mark}</span>}
              {node === head && <span class="head">head</span>}
              <span class="ellipsis">{what}</span>
            </button>
          );
        })}
      </div>
    </div>
  );
}

function isInBand(position: number, band: number, viewSize: number): boolean {
  return position > (band - 1) * BAND_PX && position < (band + 2) * BAND_PX + viewSize;
}

function neighbour(from: Placed, key: string, all: Placed[]): Placed | undefined {
  if (key === "ArrowUp") return from.parent?.parent ? from.parent : undefined;
  if (key === "ArrowDown") return from.children?.find(({ data }) => data.onBranch) ?? from.children?.[0];
  const row = all.filter(({ depth }) => depth === from.depth).sort((a, b) => a.x - b.x);
  const offset = { ArrowLeft: -1, ArrowRight: 1 }[key];
  return offset ? row[row.indexOf(from) + offset] : undefined;
}
