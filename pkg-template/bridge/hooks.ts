// Describes hooks to the core.

import type { AgentContext } from "../context.js";
import { toolContent } from "../tool-content.js";
import type { Part } from "../types/messages.js";
import { encodeWithin, type Fields, isObject, LARGEST_REPLY_MB } from "./encode.js";
import { reviveResult } from "./events.js";
import { type CallEnvironment, runFacts, wrap } from "./handler.js";
import { identityOfMethod } from "./identity.js";
import { choiceSpec } from "./models.js";
import { encodeResult } from "./results.js";
import { refuseBareMessages, type StrayValue, warnOfFalse } from "./stray-values.js";
import { toolSpecs } from "./tools.js";
import { transformSpec } from "./transform.js";

interface Translation {
  /** From what the core wrote to what the hook gets. */
  input?(fields: Fields, environment: CallEnvironment): Fields;
  /** From the hook's change to what the core reads. */
  change?(change: Fields): Fields;
  /**
   * Looks at a returned value that is no change. Most are what a hook that only observes happens to return, but
   * some come from a guard that would do nothing.
   */
  stray?(stray: StrayValue): void;
  /** Whether it can change nothing, so that what it returns is of no interest. */
  isObserver?: true;
}

const INPUT_ONLY = ["deps", "scopes", "signal", "conversationId", "context", "step", "toolNames", "call"];

const TRANSLATIONS: Record<string, Translation> = {
  beforeRun: { stray: refuseBareMessages },
  beforeStep: {
    input: (fields, { context, tracer }) => ({
      ...fields,
      context,
      ...("$input" in fields && { $tracer: tracer }),
    }),
    change: (change) => ({ ...change, model: choiceSpec(change.model), tools: toolSpecs(change.tools) }),
  },
  beforeTool: { stray: warnOfFalse },
  afterTool: {
    input: ({ isParts, ...fields }) =>
      isParts ? { ...fields, result: toolContent(fields.result as Part[]) } : fields,
    change: (change) =>
      "result" in change ? { ...change, result: JSON.parse(encodeResult(change.result)) } : change,
  },
  afterRun: {
    input: ({ result, scopes }, { context, table }) => ({
      ...reviveResult(result, context as AgentContext, table),
      scopes,
    }),
    isObserver: true,
  },
  onUsage: { isObserver: true },
};

export function hookSpecs(hooks: unknown): unknown {
  return Array.isArray(hooks) ? hooks.map(hookSetSpec) : hookSetSpec(hooks);
}

function hookSetSpec(hooks: unknown): unknown {
  if (!isObject(hooks)) return hooks;
  const specs: Fields = {
    ...hooks,
    transformText: transformSpec(hooks),
    $usageIdentity: identityOfMethod(hooks, "onUsage"),
    $readsInput: Object(hooks.beforeStep).$readsInput,
  };
  for (const [name, translation] of Object.entries(TRANSLATIONS)) {
    specs[name] = wrap<Fields>(hooks[name], async (fields, environment) => {
      const input = { ...(translation.input?.(fields, environment) ?? fields), ...runFacts(environment) };
      const hook = hooks[name] as (input: Fields) => unknown;
      const outcome = hook.call(hooks, input);
      const returned = await outcome;
      if (translation.isObserver || !isObject(returned)) {
        translation.stray?.({
          returned,
          hook,
          wasPromised: outcome !== returned,
          inputJson: environment.inputJson,
        });
        return "null";
      }
      // A hook may spread its input into its change.
      const isPassedOn = ([key, value]: [string, unknown]) =>
        INPUT_ONLY.includes(key) && value === (input as Fields)[key];
      const change = Object.fromEntries(Object.entries(returned).filter((entry) => !isPassedOn(entry)));
      // Only a step's models and tools may hold functions.
      const table = name === "beforeStep" ? environment.table : undefined;
      return encodeWithin(LARGEST_REPLY_MB, translation.change?.(change) ?? change, "invalid_config", table);
    });
  }
  return specs;
}
