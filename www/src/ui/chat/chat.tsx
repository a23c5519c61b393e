import { Play } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { byline, contentOf, resume } from "../../state/actions";
import { branch, context, conversationId, isRunning, messages, status } from "../../state/chat";
import { endingOf, RUN_ENDINGS, STOPPED_REPLY } from "../../state/endings";
import { Button } from "../controls";
import { Approvals } from "./approvals";
import { Composer } from "./composer";
import { NodeView, Reply, Said } from "./messages";
import { isScript, ScriptCard } from "./script-card";
import { Sources } from "./sources";
import { ToolCard } from "./tool-card";
import { Welcome } from "./welcome";

/** Only the end of a long conversation is in the page, so that its length costs a keystroke nothing. */
const PAGE_SIZE = 40;
/** How near its end the log must be to follow what is added. */
const FOLLOW_WITHIN_PX = 80;

export function Chat() {
  return (
    <section class="chat" aria-label="Chat">
      {context.value ? <Log key={conversationId.value} /> : <div class="log" />}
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
        {nodes.length === 0 && !isRunning.value && <Welcome />}
        {hidden > 0 && (
          <Button onClick={() => setShownCount(shownCount + PAGE_SIZE)}>Show earlier ({hidden} more)</Button>
        )}
        {nodes.slice(hidden).map((node, index) => (
          <NodeView key={hidden + index} node={node} isCurrent={node === nodes.at(-1)} />
        ))}
        <LiveReply />
        <Approvals />
        <Steering />
        <Unfinished />
      </div>
    </div>
  );
}

function LiveReply() {
  const reply = messages.value.findLast((message) => message.status === "streaming");
  if (!reply) return null;
  const { content, reasoning, toolCalls, providerCalls, sources } = reply;
  const isSilent = !content && !reasoning && toolCalls.length === 0 && !providerCalls;
  return (
    <Reply text={content} reasoning={reasoning} providerCalls={providerCalls} {...byline.value} isStreaming>
      {isSilent && <span class="pulse" />}
      {toolCalls.map((call) =>
        isScript(call) ? (
          <ScriptCard key={call.id} call={call} isCurrent />
        ) : (
          <ToolCard key={call.id} call={call} isStreaming />
        ),
      )}
      <Sources sources={sources} />
    </Reply>
  );
}

function Steering() {
  const queued = messages.value.filter((message) => message.status === "queued");
  return queued.map((message) => (
    <Said
      key={message.id}
      message={{ role: "user", content: contentOf(message) }}
      note="Steers the next step"
    />
  ));
}

/** Offers to go on wherever the branch does not end in a finished answer. */
function Unfinished() {
  const node = branch.value.at(-1);
  const last = node?.messages.at(-1);
  if (!node || !last || isRunning.value || status.value === "paused") return null;
  const ending = endingOf(node);
  if (last.role === "assistant" && !last.toolCalls && ending !== STOPPED_REPLY) return null;
  // An ending is shown with its node.
  const unexplained = ending ? undefined : "There is no answer yet.";
  return (
    <p class="unfinished">
      {status.value === "interrupted" ? RUN_ENDINGS.interrupted?.note : unexplained}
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
  const stopWatchingRuns = isRunning.subscribe((started) => {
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
