// Fields that say what is wrong with their text.

import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { faultOf, type Rule } from "../state/fields";
import { Field } from "./controls";

interface CheckedFieldProps {
  label: string;
  fault: string | undefined;
  /** Takes the attributes that tie the control to its fault. */
  children(validity: { "aria-invalid"?: true; "aria-describedby"?: string }): ComponentChildren;
}

export function CheckedField({ label, fault, children }: CheckedFieldProps) {
  const faultId = useId();
  return (
    <>
      <Field label={label}>
        {children(fault ? { "aria-invalid": true, "aria-describedby": faultId } : {})}
      </Field>
      {fault && (
        <p id={faultId} class="error fault" role="alert">
          {fault}
        </p>
      )}
    </>
  );
}

interface SettingProps<Value> extends Rule {
  value: Value;
  placeholder?: string;
  inputMode?: "decimal";
  onChange(value: Value): void;
}

/** Takes effect when it is left, unless its text is wrong. Until then, no render touches what is typed. */
export function Setting({ value, placeholder, inputMode, onChange, ...rule }: SettingProps<string>) {
  const [typed, setTyped] = useState<string>();
  const [refusal, setRefusal] = useState<string>();

  function commit({ currentTarget }: { currentTarget: HTMLInputElement }) {
    const fault = faultOf(rule, currentTarget.value);
    setRefusal(fault && `${fault} The change is not saved.`);
    if (fault) return;
    onChange(currentTarget.value.trim());
    setTyped(undefined);
  }

  return (
    <CheckedField label={rule.label} fault={refusal ?? faultOf(rule, value)}>
      {(validity) => (
        <input
          {...validity}
          value={typed ?? value}
          placeholder={placeholder}
          inputMode={inputMode}
          spellcheck={false}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onChange={commit}
        />
      )}
    </CheckedField>
  );
}

/** An empty field is `undefined`. It is a field of text, since one of type `number` gives a typo as empty too. */
export function NumberSetting({ value, onChange, ...rest }: SettingProps<number | undefined>) {
  return (
    <Setting
      {...rest}
      inputMode="decimal"
      value={String(value ?? "")}
      onChange={(text) => onChange(text === "" ? undefined : Number(text))}
    />
  );
}
