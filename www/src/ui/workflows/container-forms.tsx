// The settings of the steps that hold other steps.

import { Plus, X } from "lucide-preact";
import { uniqueName } from "../../state/unique-name";
import { changeStep } from "../../state/workflows/editing";
import { newColumn, newCondition } from "../../state/workflows/new-steps";
import type { Column, Step } from "../../state/workflows/tree";
import { Button, Checkbox } from "../controls";
import { ConditionForm } from "./condition-form";
import { NUMBER, Picker, TextInput, VALUE } from "./inputs";
import { bind } from "./task-forms";

const ON_ERROR = { fail: "Fail the workflow", collect: "Go on, and give its error as its output" };

export function BranchForm({ step }: { step: Step }) {
  const cases = step.columns.slice(0, -1);
  const addCase = () =>
    changeStep(step, ({ columns }) => columns.splice(-1, 0, newColumn({ when: newCondition("input") })));
  return (
    <>
      {cases.map(({ when }, index) => (
        <ConditionForm
          key={index}
          legend={`Case ${index + 1}`}
          value={when}
          root="input"
          onChange={(changed) => changeColumn(step, index, { when: changed })}
          onRemove={cases.length > 1 ? () => removeColumn(step, index) : undefined}
        />
      ))}
      <Button icon={Plus} onClick={addCase}>
        Add a case
      </Button>
    </>
  );
}

export function ParallelForm({ step }: { step: Step }) {
  const keys = step.columns.map(({ key = "" }) => key);
  const addColumn = () =>
    changeStep(step, ({ columns }) => columns.push(newColumn({ key: uniqueName("column", keys, "") })));

  function rename(index: number, typed: unknown) {
    const key = String(typed ?? "");
    // An object would put a key that is a number first, and so move its column.
    if (!/\D/.test(key)) throw new Error("Enter a name, which is not only digits.");
    if (keys.toSpliced(index, 1).includes(key)) throw new Error("Another column has this key.");
    changeColumn(step, index, { key });
  }

  return (
    <>
      {keys.map((key, index) => (
        <fieldset key={index} class="part">
          <legend>Column {index + 1}</legend>
          {keys.length > 1 && (
            <Button
              class="remove"
              icon={X}
              label={`Remove Column ${index + 1}`}
              onClick={() => removeColumn(step, index)}
            />
          )}
          <TextInput label="Key in the output" value={key} onChange={(typed) => rename(index, typed)} />
        </fieldset>
      ))}
      <Button icon={Plus} onClick={addColumn}>
        Add a column
      </Button>
    </>
  );
}

export function LoopForm({ step }: { step: Step }) {
  return (
    <>
      <ConditionForm legend="Until" root="output" {...bind(step, "until")} />
      <TextInput label="Most rounds" format={NUMBER} {...bind(step, "maxRounds")} />
    </>
  );
}

export function MapForm({ step }: { step: Step }) {
  const [where, onError] = [bind(step, "where"), bind(step, "onError")];
  return (
    <>
      <TextInput label="List" placeholder="{{input}}" format={VALUE} {...bind(step, "items")} />
      <Checkbox
        checked={Boolean(where.value)}
        onChange={(isOn) => where.onChange(isOn ? newCondition("item") : undefined)}
      >
        Leave some items out
      </Checkbox>
      {Boolean(where.value) && <ConditionForm legend="Keep an item if" root="item" {...where} />}
      <TextInput
        label="What its steps receive"
        placeholder="{{item}}"
        format={VALUE}
        isLong
        {...bind(step, "itemInput")}
      />
      <TextInput label="Items at once" placeholder="4" format={NUMBER} {...bind(step, "concurrency")} />
      <Picker label="If an item fails" options={ON_ERROR} {...onError} value={onError.value ?? "fail"} />
    </>
  );
}

function changeColumn(step: Step, index: number, changes: Partial<Column>): void {
  changeStep(step, ({ columns }) => Object.assign(columns[index] ?? {}, changes), `column ${index}`);
}

function removeColumn(step: Step, index: number): void {
  changeStep(step, ({ columns }) => columns.splice(index, 1));
}
