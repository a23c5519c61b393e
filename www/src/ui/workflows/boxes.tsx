// What the canvas shows in its boxes.

import { signal } from "@preact/signals";
import { CircleAlert, LogIn, LogOut, type LucideIcon, Plus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { END, START, selectedId } from "../../state/workflows/editing";
import { fault } from "../../state/workflows/faults";
import { passesByStep, wholeRun } from "../../state/workflows/progress";
import type { Slot } from "../../state/workflows/slots";
import type { Step } from "../../state/workflows/tree";
import { Approval } from "./approval";
import { focusInspector } from "./focus";
import { type Content, labelOf } from "./layout";
import { StateBadge } from "./state-badge";
import { nameOf, STEP_TYPES, summaryOf } from "./step-types";
import { askToAdd } from "./type-dialog";

/** The slot in which the dragged step would land. */
export const dropSlotId = signal("");

export function BoxContent(content: Content) {
  switch (content.kind) {
    case "start":
      return <Card id={START} icon={LogIn} name="Input" summary="What the workflow starts with" />;
    case "end":
      return <EndCard />;
    case "label":
      return (
        <span class="column-label chip" title={content.text}>
          <span class="ellipsis">{content.text}</span>
        </span>
      );
    case "slot":
      return <SlotButton slot={content.slot} within={content.within} />;
    case "step":
      return <StepBox step={content.step} />;
  }
}

function StepBox({ step }: { step: Step }) {
  const passes = passesByStep.value.get(step.id) ?? [];
  const pending = passes.flatMap((pass) => pass.pending);
  return (
    <div class={step.columns.length > 0 ? "frame" : "leaf"}>
      <Card id={step.id} icon={STEP_TYPES[step.type].icon} name={nameOf(step)} summary={summaryOf(step)}>
        <StateBadge outcomes={passes} />
      </Card>
      {pending.length > 0 && <Approval stepId={step.id} pending={pending} />}
    </div>
  );
}

function EndCard() {
  const whole = wholeRun.value;
  return (
    <Card id={END} icon={LogOut} name="Output" summary="What the last step gives">
      <StateBadge outcomes={whole?.state === "done" ? [whole] : []} />
    </Card>
  );
}

interface CardProps {
  id: string;
  icon: LucideIcon;
  name: string;
  summary: string;
  children?: ComponentChildren;
}

/** Only the selected card is a stop for the Tab key. The arrow keys reach the rest. */
function Card({ id, icon: Icon, name, summary, children }: CardProps) {
  const isSelected = selectedId.value === id;
  const problem = fault.value?.id === id ? fault.value.message : undefined;

  function select({ detail: clickCount }: MouseEvent) {
    selectedId.value = id;
    if (clickCount === 0) focusInspector();
  }

  return (
    <button
      type="button"
      class={`step-card drag-handle ${problem ? "faulty" : ""}`}
      data-box={id}
      aria-current={isSelected}
      tabIndex={isSelected ? 0 : -1}
      title={problem ?? summary}
      onClick={select}
    >
      {problem ? <CircleAlert size={18} role="img" aria-label="Has a fault" /> : <Icon size={18} />}
      <strong class="ellipsis">{name}</strong>
      {children}
      <small class="ellipsis">{problem ?? summary}</small>
    </button>
  );
}

function SlotButton({ slot, within }: { slot: Slot; within?: Step | undefined }) {
  const previous = slot.column.steps[slot.index - 1];
  const column = within && [nameOf(within), labelOf(within, slot.column)].filter(Boolean).join(": ");
  const label = previous
    ? `Add a step after ${nameOf(previous)}`
    : `Add a step at the start of ${column ?? "the workflow"}`;
  return (
    <button
      type="button"
      class={`slot nopan ${dropSlotId.value === slot.id ? "target" : ""}`}
      data-box={slot.id}
      aria-label={label}
      title={label}
      tabIndex={-1}
      onClick={() => askToAdd(slot)}
    >
      <Plus size={14} />
    </button>
  );
}
