// Reads how a reply ended, and what it took.

import { AgentError } from "../../errors.js";
import type { FinishReason, Usage } from "../../types/messages.js";
import type { ChatResponse } from "../../types/models.js";
import { cutOff } from "./failure.js";
import type { FinishPart, FlatUsage, Metadata, NestedUsage } from "./specification.js";

const REASONS: Record<string, FinishReason> = {
  stop: "stop",
  length: "length",
  "tool-calls": "tool_calls",
  "content-filter": "content_filter",
};

interface Finish extends Pick<ChatResponse, "finishReason" | "usage"> {
  /** The core reads it as it would from the provider itself, and so knows a pause or an overflow. */
  $rawReason: string | undefined;
  /** Whether Gemini counted tokens for its tools' results, which may be the only sign that one ran. */
  $hasToolTokens: boolean;
}

export function readFinish(finish: FinishPart): Finish {
  const { finishReason: reason, usage: counts, providerMetadata } = finish;
  const { unified, raw } = typeof reason === "string" ? { unified: reason, raw: undefined } : reason;
  const usage = isNested(counts) ? readNested(counts) : readFlat(counts, providerMetadata);
  // Before version 4 had `interrupted`, a stream that broke off finished with neither a reason nor usage.
  const hasNoReason = typeof reason === "string" ? unified === "unknown" : unified === "other" && !raw;
  if (unified === "interrupted" || (hasNoReason && !usage)) throw cutOff();
  if (unified === "error") {
    const message = `the provider ended the reply with ${raw ?? "an error"}`;
    throw new AgentError("provider", message, { retryable: true });
  }
  const $hasToolTokens = hasToolTokens(providerMetadata);
  return { finishReason: REASONS[unified] ?? "other", $rawReason: raw, usage, $hasToolTokens };
}

/** Vertex has the same field, under its own name. */
function hasToolTokens(metadata: Metadata = {}): boolean {
  return Object.values(metadata).some((it) => Object(it?.usageMetadata).toolUsePromptTokenCount > 0);
}

function isNested(usage: FlatUsage | NestedUsage): usage is NestedUsage {
  return typeof usage.inputTokens === "object" && usage.inputTokens !== null;
}

/** `undefined` if nothing was reported, so that a budget counts an estimate. */
function readNested({ inputTokens, outputTokens }: NestedUsage): Partial<Usage> | undefined {
  const { total: input, cacheRead, cacheWrite } = inputTokens;
  const { total: output, reasoning } = outputTokens;
  return input || output ? { input, output, cacheRead, cacheWrite, reasoning } : undefined;
}

/** Version 2 leaves it to each provider whether its totals include cached and reasoning tokens. */
function readFlat(usage: FlatUsage, metadata: Metadata | undefined): Partial<Usage> | undefined {
  const input = usage.inputTokens || 0;
  const output = Math.max(usage.outputTokens || 0, (usage.totalTokens || 0) - input);
  if (!input && !output) return;
  const cacheRead = usage.cachedInputTokens || 0;
  const counts = { input, output, cacheRead, reasoning: usage.reasoningTokens || 0 };
  if (!metadata?.anthropic) return counts;
  const cacheWrite = Number(metadata.anthropic.cacheCreationInputTokens ?? 0);
  return { ...counts, input: input + cacheRead + cacheWrite, cacheWrite };
}
