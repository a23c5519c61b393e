// Shows messages: in the chat, for a node of the tree, and in a comparison.

import type { ContextNode, Message } from "agentfold";
import type { ChatProviderCall } from "agentfold/page";
import { Brain, CircleStop, FoldVertical } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { context, providerCallsByReply } from "../../state/chat";
import { endingOf } from "../../state/endings";
import { type CallWithResult, callsIn, scriptsByCall, scriptsByNode } from "../../state/scripts";
import { Labels } from "../controls";
import { formatUsage } from "../format";
import { Content, Media } from "./content";
import { InnerCalls } from "./inner-calls";
import { Markdown } from "./markdown";
import { ProviderCalls } from "./provider-calls";
import { isScript, ScriptCard } from "./script-card";
import { Sources } from "./sources";
import { ToolCard, type ToolCardProps } from "./tool-card";

interface NodeProps {
  node: ContextNode;
  /** With this, calls that have no result yet show what they wait for. */
  isCurrent?: boolean;
}

export function NodeView(props: NodeProps) {
  const ending = endingOf(props.node);
  return (
    <>
      <NodeContent {...props} />
      {ending && (
        <p class="ending">
          <CircleStop size={14} /> {ending.note}
        </p>
      )}
    </>
  );
}

function NodeContent({ node, isCurrent }: NodeProps) {
  const script = node.child === undefined ? undefined : scriptsByNode.value.get(node.id);
  if (script?.start === node) return <Call call={script.call} result={script.result} />;
  if (script) return <ScriptCalls calls={callsIn(node.messages)} />;
  if (node.kind !== "fold") return <Messages messages={node.messages} step={node} isCurrent={isCurrent} />;
  return (
    <div class="fold-card">
      <p class="fold-title">
        <FoldVertical size={14} /> Folded: the model now sees this summary of older steps
      </p>
      <p class="plain">{node.summary}</p>
      <Unfold id={node.id} label="Unfold the originals" />
    </div>
  );
}

function Messages({
  messages,
  step,
  isCurrent,
}: {
  messages: Message[];
  step?: ContextNode;
  isCurrent?: boolean;
}) {
  const toolMessages = messages.filter((message) => message.role === "tool");
  const results = new Map(toolMessages.map((message) => [message.toolCallId, message]));
  return messages.map((message, index) => {
    if (message.role === "tool") return null;
    if (message.role !== "assistant") return <Said key={index} message={message} />;
    const usage = step && formatUsage(step.usage);
    const cited = message.toolCalls?.flatMap(({ id }) => results.get(id)?.sources ?? []) ?? [];
    return (
      <Reply
        key={index}
        text={message.content}
        reasoning={message.reasoning}
        model={step?.model}
        scopes={message.scopes}
        note={usage}
        providerCalls={providerCallsByReply.value.get(message)}
      >
        {message.files?.map(
          (file, index) => file.type !== "text" && <Media key={index} part={file} isMade />,
        )}
        {message.toolCalls?.map((call) => (
          <Call key={call.id} call={call} result={results.get(call.id)} isCurrent={isCurrent} />
        ))}
        <Sources sources={[...(message.sources ?? []), ...cited]} />
      </Reply>
    );
  });
}

function Call(props: ToolCardProps) {
  const { call, isCurrent } = props;
  if (!isScript(call)) {
    return (
      <ToolCard {...props}>
        <Unfold id={call.id} label="Unfold" />
      </ToolCard>
    );
  }
  const calls = scriptsByCall.value.get(call.id)?.calls ?? [];
  return (
    <ScriptCard {...props} calls={calls}>
      <ScriptCalls calls={calls} isCurrent={isCurrent} />
    </ScriptCard>
  );
}

function ScriptCalls({ calls, isCurrent }: { calls: CallWithResult[]; isCurrent?: boolean }) {
  return (
    <InnerCalls calls={calls}>
      {(inner) => (
        <>
          <Call {...inner} isCurrent={isCurrent} hasArgsInSummary />
          <Sources sources={inner.result?.sources ?? []} />
        </>
      )}
    </InnerCalls>
  );
}

export function Said({ message: { role, content, scopes }, note }: { message: Message; note?: string }) {
  return (
    <div class={`said ${role}`}>
      {role === "system" ? <small>System</small> : <span class="visually-hidden">You:</span>}
      <Content content={content} />
      <Labels scopes={scopes} />
      {note && <small>{note}</small>}
    </div>
  );
}

interface ReplyProps {
  text: string;
  reasoning?: string;
  model?: string;
  scopes?: string[];
  note?: string;
  providerCalls?: readonly ChatProviderCall[];
  isStreaming?: boolean;
  children: ComponentChildren;
}

export function Reply({
  text,
  reasoning,
  model,
  scopes,
  note,
  providerCalls,
  isStreaming,
  children,
}: ReplyProps) {
  return (
    <div class="reply" aria-busy={isStreaming}>
      <p class="byline">
        <strong>{model || "assistant"}</strong>
        <Labels scopes={scopes} />
        <span>{note}</span>
      </p>
      {reasoning && (
        <details class="reasoning" open={isStreaming}>
          <summary>
            <Brain size={14} /> Reasoning
          </summary>
          <p class="plain">{reasoning}</p>
        </details>
      )}
      <ProviderCalls calls={providerCalls} />
      {text && <Markdown text={text} />}
      {children}
    </div>
  );
}

/** Shows nothing unless something is behind `id`: a fold's originals, a whole result or a sub-agent's run. */
function Unfold({ id, label }: { id: string; label: string }) {
  const [isOpen, setIsOpen] = useState(false);
  const originals = readOriginals(id);
  if (originals.length === 0) return null;
  const [first] = originals;
  return (
    <details class="unfold" onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>{label}</summary>
      {isOpen &&
        (first?.role === "tool" ? <Content content={first.content} /> : <Messages messages={originals} />)}
    </details>
  );
}

function readOriginals(id: string): Message[] {
  try {
    return context.peek()?.unfold(id) ?? [];
  } catch {
    return [];
  }
}
