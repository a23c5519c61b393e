// The settings of the steps that do work themselves.

import { ToolRegistry } from "agentfold";
import { buildTools } from "../../agent/build";
import { isRecord } from "../../state/repair";
import { settings } from "../../state/settings";
import { changeFields } from "../../state/workflows/editing";
import type { Fields, Step } from "../../state/workflows/tree";
import { Checkbox } from "../controls";
import { Names, NUMBER, Picker, TEXT, TextInput, VALUE } from "./inputs";

/** The props that tie a control to one field of the step. */
export function bind(step: Step, field: string) {
  return {
    value: step.fields[field] ?? undefined,
    onChange: (value: unknown) => changeFields(step, { [field]: value }),
  };
}

export function AgentForm({ step }: { step: Step }) {
  const modelIds = settings.value.models.map(({ id }) => id);
  return (
    <>
      <TextInput label="Instructions" isLong {...bind(step, "system")} />
      <TextInput label="Prompt" placeholder="The step's input" isLong {...bind(step, "prompt")} />
      <Names
        legend="Models, in the order in which they are tried"
        known={modelIds}
        {...bind(step, "model")}
      />
      <Names legend="Tools that it may call" known={toolNames()} {...bind(step, "tools")} />
      <TextInput
        label="Output, as a JSON Schema"
        placeholder="Text"
        format={VALUE}
        isLong
        {...bind(step, "output")}
      />
      <div class="fields">
        <TextInput label="Most steps" placeholder="10" format={NUMBER} {...bind(step, "maxSteps")} />
        <TextInput label="Most tokens" format={NUMBER} {...bind(step, "maxTokens")} />
        <TextInput label="Temperature" format={NUMBER} {...bind(step, "temperature")} />
      </div>
    </>
  );
}

export function ToolForm({ step }: { step: Step }) {
  const { tool, args } = step.fields;
  const options = Object.fromEntries(toolNames().map((name) => [name, name]));
  const changeTool = (name: string) => changeFields(step, { tool: name, args: isRecord(args) ? {} : args });
  return (
    <>
      <Picker label="Tool" value={tool} options={options} onChange={changeTool} />
      <Checkbox
        checked={!isRecord(args)}
        onChange={(isWhole) => changeFields(step, { args: isWhole ? undefined : {} })}
      >
        Take all the arguments from one value
      </Checkbox>
      {isRecord(args) ? (
        <Arguments step={step} args={args} />
      ) : (
        <TextInput label="Arguments" placeholder="{{input}}" {...bind(step, "args")} />
      )}
    </>
  );
}

export function ValueForm({ step }: { step: Step }) {
  const { onChange } = bind(step, "value");
  return (
    <TextInput
      label="Value, as text or JSON"
      format={VALUE}
      isLong
      value={step.fields.value}
      onChange={onChange}
    />
  );
}

export function UseForm({ step }: { step: Step }) {
  return (
    <>
      <TextInput label="Its key in your program's steps" {...bind(step, "use")} />
      <TextInput
        label="What it receives"
        placeholder="{{input}}"
        format={VALUE}
        isLong
        {...bind(step, "input")}
      />
    </>
  );
}

function Arguments({ step, args }: { step: Step; args: Fields }) {
  const parameters = parametersOf(step.fields.tool);
  return [...new Set([...Object.keys(parameters), ...Object.keys(args)])].map((name) => (
    <TextInput
      key={name}
      label={name}
      placeholder={parameters[name]?.description}
      format={parameters[name]?.type === "string" ? TEXT : VALUE}
      isLong
      value={args[name]}
      onChange={(value) => changeFields(step, { args: { ...args, [name]: value } })}
    />
  ));
}

function toolNames(): string[] {
  return settings.value.tools.filter(({ isOn }) => isOn).map(({ name }) => name);
}

/** A registry gives the shorthand as a JSON Schema. */
function parametersOf(
  toolName: unknown,
): Record<string, { type?: string; description?: string } | undefined> {
  const tools = settings.value.tools.filter(({ name }) => name === toolName);
  const [tool] = buildTools({ ...settings.value, tools });
  const properties = tool && new ToolRegistry().register(tool).list()[0]?.parameters.properties;
  return isRecord(properties) ? (properties as never) : {};
}
