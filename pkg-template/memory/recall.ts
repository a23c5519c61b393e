import type { RunTracer } from "../bridge/extensions.js";
import type { AgentHooks, StepChange } from "../types/hooks.js";
import type { Message } from "../types/messages.js";
import { checkFields, flag, optional, refusingAs } from "./checks.js";
import {
  checkSource,
  LOOKUP_OPTIONS,
  type LookupOptions,
  lookUp,
  type MemorySource,
  memoryFor,
  scopesOf,
  stillHas,
  toSource,
  UNMATCHED,
  visibleTo,
  withUnmatched,
} from "./for-run.js";
import type { Memory } from "./memory.js";
import { quote } from "./quoting.js";
import type { MemoryHit } from "./types.js";

/** A conversation may have this many lookups in use at once: one for each sub-agent that is running. */
const KEPT_LOOKUPS = 16;

/** The options of `recall`. */
export interface RecallOptions extends LookupOptions {
  /**
   * Adds the other documents too, as far as `maxChars` allows. Use it for a few short preferences, such as
   * "Answer in French", that apply whatever the user asks. These do not become sources. Default: `false`.
   */
  includeUnmatched?: boolean | undefined;
}

const OPTIONS = { ...LOOKUP_OPTIONS, includeUnmatched: optional(flag) };

/** A run adds these for a hook that has `$readsInput`, and then loads no more of a history for that hook. */
type StepInput<Deps> = Parameters<Required<AgentHooks<Deps>>["beforeStep"]>[0] & {
  $input?: string;
  $isNewInput?: boolean;
  $tracer?: RunTracer;
};

interface Lookup {
  input: string;
  deps: unknown;
  memory: Memory;
  hits: MemoryHit[];
}

/**
 * Returns a hook that searches the memory for what the user has just asked, and shows the model what it finds. The
 * passages go at the end of each request, and are not saved in the history. They become the sources of the reply.
 *
 * For one memory for each user, pass a function. It receives the run's `deps`.
 */
export function recall<Deps = unknown>(
  memory: MemorySource<Deps>,
  options?: RecallOptions,
): AgentHooks<Deps> {
  checkSource(memory);
  const checked = refusingAs("invalid_config", () => checkFields(options ?? {}, "options", OPTIONS));
  /** By context, newest first. They spare the later steps of a run from embedding its input again. */
  const lookups = new WeakMap<object, Lookup[]>();

  async function findHits(step: StepInput<Deps>, input: string, isNew: boolean): Promise<MemoryHit[]> {
    const { context, deps } = step;
    const isSame = (lookup: Lookup) => lookup.input === input && lookup.deps === deps;
    const known = isNew ? undefined : lookups.get(context)?.find(isSame);
    if (known) return stillValid(known, checked, step);

    const opened = await memoryFor(memory, deps);
    const search = () => lookUp(opened, input, checked, step);
    const found = await (step.$tracer?.retrieve(input, search) ?? search());
    const hits = checked.includeUnmatched ? await withUnmatched(opened, found, checked, step) : found;
    const others = lookups.get(context)?.filter((lookup) => !isSame(lookup)) ?? [];
    lookups.set(context, [{ input, deps, memory: opened, hits }, ...others].slice(0, KEPT_LOOKUPS));
    return hits;
  }

  async function beforeStep(step: StepInput<Deps>): Promise<StepChange | undefined> {
    const { input, isNew } = latestInput(step);
    const hits = await findHits(step, input, isNew);
    if (hits.length === 0) return undefined;
    const message: Message = { role: "user", content: quote(hits), scopes: scopesOf(hits) };
    const sources = isNew ? hits.filter(({ score }) => score !== UNMATCHED).map(toSource) : [];
    return { extraMessages: [message], sources };
  }

  return { beforeStep: Object.assign(beforeStep, { $readsInput: true }) };
}

/** A hook of the caller's that wraps this one passes on no `$input`, and then the context has to tell. */
function latestInput(step: StepInput<unknown>): { input: string; isNew: boolean } {
  if (step.$input !== undefined) return { input: step.$input.trim(), isNew: step.$isNewInput === true };
  const { messages } = step.context;
  const latest = messages.filter((message) => message.role === "user").at(-1);
  const content = latest?.content ?? "";
  const texts =
    typeof content === "string" ? [content] : content.map((it) => (it.type === "text" ? it.text : ""));
  return { input: texts.join("\n"), isNew: latest === messages.at(-1) };
}

/** Leaves out what has been deleted since the lookup, as by `forget`, or has been changed or labelled. */
async function stillValid({ memory, hits }: Lookup, options: LookupOptions, step: StepInput<unknown>) {
  const documents = await Promise.all(hits.map(({ id }) => memory.get(id)));
  const isVisible = visibleTo(options, step);
  return hits.flatMap((hit, index) => {
    const document = documents[index];
    if (!document || !isVisible(document) || !stillHas(document, hit)) return [];
    return [{ ...hit, scopes: [...hit.scopes, ...document.scopes] }];
  });
}
