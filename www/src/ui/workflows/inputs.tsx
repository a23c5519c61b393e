// The inspector's fields. Each takes effect as it is typed, so that what is seen is what runs.

import { useId, useState } from "preact/hooks";
import { noteOnType, textFromValue, valueFromText } from "../../state/workflows/input";
import { Checkbox, Field } from "../controls";

interface Format {
  write(value: unknown): string;
  read(text: string): unknown;
  note?(text: string): string | undefined;
}

export const TEXT: Format = {
  write: (value) => (typeof value === "string" ? value : textFromValue(value)),
  read: (text) => text,
};

/** A text, a number or other JSON, as what is typed suggests. */
export const VALUE: Format = { write: textFromValue, read: valueFromText, note: noteOnType };

/** The library marks the step if the text is no number. */
export const NUMBER: Format = { write: textFromValue, read: valueFromText };

interface TextInputProps {
  label: string;
  value: unknown;
  format?: Format;
  placeholder?: string;
  isLong?: boolean;
  /** An empty field gives `undefined`. It may throw the reason why it takes no such value. */
  onChange(value: unknown): void;
}

export function TextInput({ label, value, format = TEXT, placeholder, isLong, onChange }: TextInputProps) {
  const noteId = useId();
  const written = value === undefined ? "" : format.write(value);
  // What was typed stands until the value changes in another way, as by an undo.
  const [draft, setDraft] = useState<{ text: string; written: string; error?: string }>();
  const { text, error } = draft?.written === written ? draft : { text: written, error: undefined };
  const note = format.note?.(text);

  function take({ currentTarget: { value: typed } }: { currentTarget: { value: string } }) {
    try {
      const read = typed.trim() === "" ? undefined : format.read(typed);
      onChange(read);
      setDraft({ text: typed, written: read === undefined ? "" : format.write(read) });
    } catch (thrown) {
      setDraft({ text: typed, written, error: (thrown as Error).message });
    }
  }

  const shared = {
    value: text,
    placeholder,
    spellcheck: false,
    "aria-invalid": error ? true : undefined,
    "aria-describedby": (error ?? note) && noteId,
    onInput: take,
  };
  return (
    <div>
      <Field label={label}>
        {isLong ? (
          <textarea {...shared} class={format === TEXT ? "growing" : "growing source"} />
        ) : (
          <input {...shared} />
        )}
      </Field>
      {(error ?? note) && (
        <p id={noteId} class={error ? "error hint" : "hint"}>
          {error ?? note}
        </p>
      )}
    </div>
  );
}

interface PickerProps {
  label: string;
  value: unknown;
  /** The text of each option, by its value. */
  options: Record<string, string>;
  onChange(value: string): void;
}

export function Picker({ label, value, options, onChange }: PickerProps) {
  const current = TEXT.write(value ?? "");
  const all = Object.hasOwn(options, current) ? options : { [current]: `${current} (not here)`, ...options };
  return (
    <Field label={label}>
      <select value={current} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {Object.entries(all).map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

interface NamesProps {
  legend: string;
  value: unknown;
  known: string[];
  onChange(names: string[]): void;
}

/** The names are in the order in which they were ticked, and are listed in that order. */
export function Names({ legend, value, known, onChange }: NamesProps) {
  const chosen = [value ?? []].flat().map(TEXT.write);
  const toggle = (name: string, isOn: boolean) =>
    onChange(isOn ? [...chosen, name] : chosen.filter((it) => it !== name));
  return (
    <fieldset class="names">
      <legend>{legend}</legend>
      {[...new Set([...chosen, ...known])].map((name) => (
        <Checkbox key={name} checked={chosen.includes(name)} onChange={(isOn) => toggle(name, isOn)}>
          {known.includes(name) ? name : `${name} (not here)`}
        </Checkbox>
      ))}
    </fieldset>
  );
}
