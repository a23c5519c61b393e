import { Play } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { branch, conversation } from "../../state/conversation";
import { live } from "../../state/live";
import { held, outcome, resume, run, steered } from "../../state/running";
import { Button } from "../controls";
import { Composer } from "./composer";
import { NodeView, Reply, Said } from "./messages";
import { Approval, ToolCard } from "./tool-card";
import { Welcome } from "./welcome";

/** Only the end of a long conversation is in the page, so that its length costs a keystroke nothing. */
const PAGE_SIZE = 40;
/** How near its end the log must be to follow what is added. */
const FOLLOW_WITHIN_PX = 80;

const ENDINGS: Record<string, string> = {
  aborted: "You stopped the run.",
  max_steps: "The run reached its limit of steps.",
};

export function Chat() {
  return (
    <section class="chat" aria-label="Chat">
      {conversation.value ? <Log key={conversation.value.id} /> : <div class="log" />}
      <Composer />
    </section>
  );
}

function Log() {
  const log = useRef<HTMLDivElement>(null);
  const [shownCount, setShownCount] = useState(PAGE_SIZE);
  useLayoutEffect(() => followEnd(log.current as HTMLElement), []);
  const nodes = branch.value;
  const hidden = Math.max(0, nodes.length - shownCount);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus
    <div class="log" role="log" aria-label="Messages" tabIndex={0} ref={log}>
      <div class="thread">
        {nodes.length === 0 && !run.value && <Welcome />}
        {hidden > 0 && (
          <Button onClick={() => setShownCount(shownCount + PAGE_SIZE)}>Show earlier ({hidden} more)</Button>
        )}
        {nodes.slice(hidden).map((node, index) => (
          <NodeView key={hidden + index} node={node} isCurrent={node === nodes.at(-1)} />
        ))}
        <LiveReply />
        {conversation.value?.pending.map((pending) => (
          <Approval key={pending.id} pending={pending} />
        ))}
        <Steering />
        <Unfinished />
      </div>
    </div>
  );
}

function LiveReply() {
  const { turn } = live.value;
  if (!turn) return null;
  const isSilent = !turn.text && !turn.reasoning && turn.calls.length === 0;
  return (
    <Reply {...turn} note={turn.retry && `Trying again: ${turn.retry}`} isStreaming>
      {isSilent && <span class="pulse" />}
      {turn.calls.map((call) => (
        <ToolCard key={call.id} call={{ ...call }} isStreaming />
      ))}
    </Reply>
  );
}

function Steering() {
  const open = conversation.value;
  const isHeld = held.value?.id === open?.id && open?.pending.length;
  const earlier = isHeld ? (held.value?.contents ?? []) : [];
  return [...earlier, ...steered.value].map((content, index) => (
    <Said key={index} message={{ role: "user", content }} note="Steers the next step" />
  ));
}

/** Offers to go on wherever the branch does not end in an answer. */
function Unfinished() {
  const open = conversation.value;
  const last = branch.value.at(-1)?.messages.at(-1);
  const isAnswer = last?.role === "assistant" && !last.toolCalls;
  if (!open || !last || isAnswer || run.value || open.pending.length > 0) return null;
  const ending = outcome.value?.id === open.id ? ENDINGS[outcome.value.status] : undefined;
  return (
    <p class="unfinished">
      {ending ?? (open.isInterrupted ? "This run did not reach its end." : "There is no answer yet.")}
      <Button icon={Play} onClick={resume}>
        Continue
      </Button>
    </p>
  );
}

/** Keeps the log at its end as it grows, unless the reader has scrolled up. Gives the function that stops that. */
function followEnd(log: HTMLElement): () => void {
  let isFollowing = true;
  let lastTop = 0;
  log.onscroll = () => {
    const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < FOLLOW_WITHIN_PX;
    if (isAtEnd || log.scrollTop < lastTop) isFollowing = isAtEnd;
    lastTop = log.scrollTop;
  };
  const observer = new ResizeObserver(() => {
    if (isFollowing && branch.peek().length > 0) log.scrollTo(0, log.scrollHeight);
  });
  observer.observe(log.firstElementChild as Element);
  const stopWatchingRuns = run.subscribe((started) => {
    if (!started) return;
    isFollowing = true;
    // The button that started it is about to go, and would take the keyboard's place with it.
    if (log.contains(document.activeElement)) log.focus();
  });
  return () => {
    observer.disconnect();
    stopWatchingRuns();
  };
}
