// Shows a script of code mode: its code, its calls, and what came of it.

import type { ToolCall, ToolMessage } from "agentfold";
import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { CODE_TOOL, codeOf } from "../../agent/code-mode";
import { countErrors, OUTCOME_NAMES } from "../../state/call-outcome";
import { textOf } from "../../state/content";
import { readFailure, readOutcome } from "../../state/script-outcome";
import { type CallWithResult, scriptsByCall } from "../../state/scripts";
import { settings } from "../../state/settings";
import { Code, Labels } from "../controls";
import { formatCalls, formatCount, formatValue } from "../format";
import { StateIcon, stateOf } from "./call-state";

interface ScriptCardProps extends CallWithResult {
  calls?: CallWithResult[];
  isCurrent?: boolean;
  /** Goes between the code and the result. */
  children?: ComponentChildren;
}

/** Until a script has started, there is only its name to go by. */
export function isScript({ id, name, args }: ToolCall): boolean {
  const isOffered = settings.value.isCodeMode && name === CODE_TOOL;
  return scriptsByCall.value.has(id) || (isOffered && codeOf(args) !== undefined);
}

export function ScriptCard({ call, result, calls = [], isCurrent, children }: ScriptCardProps) {
  const state = stateOf(result, isCurrent);
  return (
    <details class={`tool-card script-card ${state}`} open>
      <summary>
        <StateIcon state={state} />
        <code>{call.name}</code>
        <span class="ellipsis">
          {calls.length > 0 && formatCalls(calls.length)}
          {countErrors(calls).map(
            ({ outcome, count }) => `, ${formatCount(count)} ${OUTCOME_NAMES[outcome]}`,
          )}
        </span>
        <Labels scopes={result?.scopes} />
        <ChevronRight size={15} class="chevron" />
      </summary>
      <div class="tool-body">
        <ScriptCode
          code={codeOf(call.args) ?? ""}
          failedLine={result?.isError ? readFailure(textOf(result)).line : undefined}
        />
        {children}
        {result && <Result result={result} />}
      </div>
    </details>
  );
}

function ScriptCode({ code, failedLine }: { code: string; failedLine?: number }) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const marked = box.current?.querySelector("mark");
    // `scrollIntoView` would move the chat too.
    if (marked) box.current?.scrollTo(0, marked.offsetTop - box.current.clientHeight / 2);
  }, [failedLine]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus
    <pre class="code script-source" tabIndex={0} ref={box}>
      {code
        .trimEnd()
        .split("\n")
        .map((text, index) => {
          const Line = index + 1 === failedLine ? "mark" : "span";
          return <Line key={index}>{text || "\n"}</Line>;
        })}
    </pre>
  );
}

function Result({ result }: { result: ToolMessage }) {
  const text = textOf(result);
  if (result.isError) {
    const { message, logs } = readFailure(text);
    return (
      <>
        <Output kind="Error" text={message} />
        <Output kind="Logs" text={logs.join("\n")} />
      </>
    );
  }
  const outcome = readOutcome(text);
  if (!outcome) return <Output kind="Result" text={text} />;
  return (
    <>
      <Output kind="Value" text={formatValue(outcome.value) || '""'} />
      <Output kind="Logs" text={outcome.logs.join("\n")} />
    </>
  );
}

function Output({ kind, text }: { kind: "Value" | "Logs" | "Error" | "Result"; text: string }) {
  if (!text) return null;
  return (
    <figure class={kind === "Error" ? "error" : ""} aria-label={kind}>
      <figcaption>{kind}</figcaption>
      <Code>{text}</Code>
    </figure>
  );
}
