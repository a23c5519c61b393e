import type { ResponseInfo } from "agentfold";
import { Bot, Braces, Clock, Cpu, ShieldBan, Wrench } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { conversationId, isRunning, nodes } from "../../state/chat";
import { type Bar, recordedRuns, type SentRequest } from "../../state/timeline";
import { Button, Code, CopyButton, Dialog } from "../controls";
import { formatCalls, formatCount, formatDuration, formatUsage, formatValue } from "../format";
import { shortenScripts } from "./long-scripts";
import { storedRuns, type TimelineRun } from "./stored-runs";

const ICONS = { agent: Bot, model: Cpu, tool: Wrench, script: Braces, passed: ShieldBan };
const PAGE_SIZE = 10;
const FIRST_SCRIPT_ROWS = 10;
const MORE_SCRIPT_ROWS = 100;
const TICK_MS = 100;

export function Timeline() {
  const [shownCount, setShownCount] = useState(PAGE_SIZE);
  const [opened, setOpened] = useState<Bar>();
  const recorded = recordedRuns.value.filter(
    (run) => run.conversationId === conversationId.value && run.bars.length > 0,
  );
  const unwatched = nodes.value.filter(
    ({ onBranch, startedAt }) => onBranch && !recorded.some((run) => wasLiveAt(run, startedAt)),
  );
  const runs: TimelineRun[] = [...storedRuns(unwatched), ...recorded].sort((a, b) => startOf(a) - startOf(b));
  if (runs.length === 0) {
    return (
      <div class="empty">
        <Clock size={28} />
        <h2>Where the time and the tokens go</h2>
        <p>
          Each run's model calls, tools, retries and fallbacks appear here, with the exact request of each
          call.
        </p>
      </div>
    );
  }
  const numbered = [...runs.entries()].reverse().slice(0, shownCount);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus
    <div class="scroller" tabIndex={0}>
      {numbered.map(([index, shown]) => (
        <Waterfall key={index} {...shown} number={index + 1} onOpen={setOpened} />
      ))}
      {runs.length > shownCount && (
        <Button onClick={() => setShownCount(shownCount + PAGE_SIZE)}>Show earlier runs</Button>
      )}
      {opened?.request && (
        <RequestDialog bar={opened} request={opened.request} onClose={() => setOpened(undefined)} />
      )}
    </div>
  );
}

function startOf({ bars: [first] }: TimelineRun): number {
  return first?.start ?? 0;
}

/** Another tab can add to the conversation between this page's runs. */
function wasLiveAt(run: TimelineRun, time: number): boolean {
  return time >= startOf(run) && time <= (run.bars[0]?.end ?? Number.POSITIVE_INFINITY);
}

function Waterfall({
  title,
  bars,
  isStored,
  number,
  onOpen,
}: TimelineRun & { number: number; onOpen(bar: Bar): void }) {
  const [scriptRows, setScriptRows] = useState(FIRST_SCRIPT_ROWS);
  const now = useNow(isRunning.value && bars.some(({ end }) => end === undefined));
  const start = Math.min(...bars.map((bar) => bar.start));
  const length = Math.max(1, ...bars.map(({ end = now }) => end - start));
  const percent = (ms: number) => `${(100 * Math.max(0, ms)) / length}%`;
  return (
    <div class="waterfall">
      <h2 class="ellipsis">
        <span>Run {number}</span> {title}
      </h2>
      {isStored && (
        <p class="hint">From the stored history, which keeps each step with its tools, but no requests.</p>
      )}
      <ol>
        {shortenScripts(bars, scriptRows).map(({ bar, hiddenAfter }, index) => {
          const { kind, name, depth, failure, mark, end = now } = bar;
          const Icon = ICONS[kind];
          const Row = bar.request ? "button" : "div";
          return (
            <li key={index} class={`${kind} ${failure ? "failed" : ""} ${mark ? "marked" : ""}`}>
              <Row
                class="bar-row"
                onClick={bar.request && (() => onOpen(bar))}
                title={bar.request && "Show the request"}
              >
                <span class="bar-name" style={{ paddingLeft: `${depth * 12}px` }}>
                  <Icon size={14} />
                  <span class="ellipsis">{name}</span>
                </span>
                <span class="track">
                  <span
                    class="bar"
                    style={{ left: percent(bar.start - start), width: percent(end - bar.start) }}
                  />
                </span>
                <span class="bar-time">
                  {kind === "passed" ? "skipped" : formatDuration(end - bar.start)}
                </span>
                <small class="bar-facts" style={{ paddingLeft: `${depth * 12 + 20}px` }}>
                  {factsOf(bar)}
                </small>
              </Row>
              {hiddenAfter > 0 && (
                <Button onClick={() => setScriptRows(scriptRows + MORE_SCRIPT_ROWS)}>
                  Show more of the script ({formatCount(hiddenAfter)} more)
                </Button>
              )}
            </li>
          );
        })}
      </ol>
    </div>
  );
}

function factsOf(bar: Bar): string {
  const failure = bar.failure && `failed with ${bar.failure.code}`;
  const calls = bar.callCount && formatCalls(bar.callCount);
  const facts = [bar.mark, bar.partial, bar.note, calls, ...(bar.warnings ?? []), failure, formatUsage(bar)];
  return facts.filter(Boolean).join(" · ");
}

function RequestDialog({ bar, request, onClose }: { bar: Bar; request: SentRequest; onClose(): void }) {
  const headerLines = request.headers.map(([name, value]) => `${name}: ${value}`);
  const head = [`POST ${request.url}`, ...headerLines].join("\n");
  return (
    <Dialog title={`Request to ${bar.name}`} actions={<CopyButton text={request.body} />} onClose={onClose}>
      {bar.failure && <p class="error">{bar.failure.message}</p>}
      <ResponseFacts {...bar.response} />
      <Code>{head}</Code>
      <p class="hint">The body is indented here. Copy gives its exact bytes.</p>
      <Code>{formatValue(JSON.parse(request.body))}</Code>
    </Dialog>
  );
}

function ResponseFacts({ id, model, requestId }: ResponseInfo) {
  const facts = [
    id && `Response id: ${id}`,
    model && `Served by: ${model}`,
    requestId && `Request id: ${requestId}`,
  ];
  const text = facts.filter(Boolean).join("\n");
  return text ? <p class="plain hint">{text}</p> : null;
}

function useNow(isTicking: boolean): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => setTicks((ticks) => ticks + 1), TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return Date.now();
}
