import { Plus, X } from "lucide-preact";
import { isRecord } from "../../state/repair";
import { newCondition } from "../../state/workflows/new-steps";
import type { Fields } from "../../state/workflows/tree";
import { Button } from "../controls";
import { Picker, TextInput, VALUE } from "./inputs";
import { OPERATORS } from "./step-types";

const JOINS = { all: "All of these hold", any: "Any of these holds", not: "This does not hold" };
const TESTS = { ...OPERATORS, ...JOINS };

interface Props {
  legend: string;
  value: unknown;
  /** What its placeholders read. */
  root: Parameters<typeof newCondition>[0];
  onChange(condition: Fields): void;
  onRemove?: (() => void) | undefined;
}

export function ConditionForm({ legend, value, root, onChange, onRemove }: Props) {
  const condition = isRecord(value) ? value : {};
  const join = Object.keys(JOINS).find((key) => key in condition);
  const parts = join ? [condition[join]].flat() : [condition];
  const setParts = (key: string, list: unknown[]) => onChange({ [key]: key === "not" ? list[0] : list });

  function changeTest(test: string) {
    if (test === "not") return onChange({ not: condition });
    if (test in JOINS) return setParts(test, parts);
    const { left = `{{${root}}}`, right = "" } = isRecord(parts[0]) ? parts[0] : {};
    onChange(takesRight(test) ? { left, op: test, right } : { left, op: test });
  }

  const side = (key: "left" | "right", label: string) => (
    <TextInput
      label={label}
      value={condition[key] === "" ? undefined : condition[key]}
      format={VALUE}
      onChange={(changed = "") => onChange({ ...condition, [key]: changed })}
    />
  );
  return (
    <fieldset class="part">
      <legend>{legend}</legend>
      {onRemove && <Button class="remove" icon={X} label={`Remove ${legend}`} onClick={onRemove} />}
      {!join && side("left", "Value")}
      <Picker label="Test" value={join ?? condition.op} options={TESTS} onChange={changeTest} />
      {!join && takesRight(condition.op) && side("right", "Other value")}
      {join &&
        parts.map((part, index) => (
          <ConditionForm
            key={index}
            legend={`Condition ${index + 1}`}
            value={part}
            root={root}
            onChange={(changed) => setParts(join, parts.with(index, changed))}
            onRemove={parts.length > 1 ? () => setParts(join, parts.toSpliced(index, 1)) : undefined}
          />
        ))}
      {join && join !== "not" && (
        <Button icon={Plus} onClick={() => setParts(join, [...parts, newCondition(root)])}>
          Add a condition
        </Button>
      )}
    </fieldset>
  );
}

function takesRight(op: unknown): boolean {
  return op !== "isEmpty" && op !== "isNotEmpty";
}
