// What a step holds when it is added.

import { settings } from "../settings";
import type { Column, Fields, Step, StepType } from "./tree";

export function newCondition(root: "input" | "output" | "item"): Fields {
  return { left: `{{${root}}}`, op: "isNotEmpty" };
}

export function newColumn(own: Pick<Column, "key" | "when"> = {}): Column {
  return { id: "", steps: [], ...own };
}

export function newStep(type: StepType, name: string): Step {
  const step = (fields: Fields, ...columns: Column[]) => ({
    id: "",
    path: "",
    type,
    fields: { name, ...fields },
    columns,
  });
  const { chains, tools } = settings.value;
  switch (type) {
    case "agent":
      return step({ model: chains.model, prompt: "{{input}}" });
    case "tool":
      return step({ tool: tools.find(({ isOn }) => isOn)?.name ?? "", args: {} });
    case "use":
      return step({ use: "" });
    case "value":
      return step({ value: "{{input}}" });
    case "parallel":
      return step({}, newColumn({ key: "first" }), newColumn({ key: "second" }));
    case "branch":
      return step({}, newColumn({ when: newCondition("input") }), newColumn());
    case "loop":
      return step({ until: newCondition("output"), maxRounds: 3 }, newColumn());
    case "sequence":
    case "map":
      return step({}, newColumn());
  }
}
