// Says what to do about a run's failure.

import { AgentError, type ErrorCode } from "agentfold";
import { addressOf } from "../state/base-url";
import { formerAddressOf, lacksHiddenParts } from "../state/keys";
import type { Problem } from "../state/problem";
import type { ModelSetting, Settings } from "../state/settings";

type Advice = [title: string, advice: string];

const PROBE_TIMEOUT_MS = 3000;

/** If every model of a chain failed, the error's message has such a line for each. */
const FAILURE_OF_MODEL = /^- (.+?): (.*?) \(([a-z_]+)\)$/gms;

const CHECK_MODEL = "Check the model's name, protocol and base URL under Routing.";

const ADVICE: Partial<Record<ErrorCode, Advice>> = {
  auth: [
    "The key was refused",
    "Enter this model's key under Routing. A reload forgets a key unless you keep it.",
  ],
  quota: [
    "The account is out of credit",
    "Add credit at the provider, or choose another model under Routing.",
  ],
  rate_limited: [
    "The provider is limiting requests",
    "Wait a moment and continue, or add a fallback under Routing.",
  ],
  context_overflow: [
    "The conversation is too long for the model",
    "Fold at fewer tokens under Routing, or rewind.",
  ],
  timeout: ["A time-out passed", "Continue to try again, or allow longer under Routing, at Time-outs."],
  provider: ["The provider failed", "Continue to try again, or add a fallback under Routing."],
  bad_request: ["The provider refused the request", CHECK_MODEL],
  invalid_response: ["The server's reply could not be read", CHECK_MODEL],
  invalid_config: ["The settings cannot be used", "Correct what is named here, under Routing or Tools."],
  invalid_input: ["That could not be done", "The conversation is shown as it is now."],
  scope_violation: [
    "No model is cleared for this data",
    "Nothing was sent. Clear a model for the label under Routing, rewind to before the labelled result, or start a new conversation.",
  ],
  context_busy: [
    "Another tab is using this conversation",
    "Its latest state is shown now. Try again once that tab is done.",
  ],
  store: ["The conversation could not be stored", "Free some space, or allow this site to store data."],
  // The only hook that can fail is `recall`.
  hook_failed: [
    "The memory could not be searched",
    "Check the embedding model, or switch off recall, under Memory.",
  ],
};

/** Its code is `invalid_config`, though in a page no setting can mend it. */
const NO_SANDBOX = "codeTool could not load its sandbox";
const SANDBOX_ADVICE: Advice = [
  "The sandbox for scripts could not be downloaded",
  "Check your connection, reload the page, and ask again.",
];

const CHECK_EMBEDDING = "Check the embedding model under Memory, and its server under Routing.";

const MEMORY_ADVICE: Partial<Record<ErrorCode, string>> = {
  auth: "Enter the server's key under Routing. A reload forgets a key unless you keep it.",
  network: "Check that the server runs and allows this page (CORS), or choose no embedding model.",
  bad_request: CHECK_EMBEDDING,
  invalid_config: CHECK_EMBEDDING,
  invalid_response: CHECK_EMBEDDING,
  store: "Free some space, or allow this site to store data.",
};

/** The error's own words, and what to do about it. */
export function describeMemoryFailure(error: unknown): string {
  const message = (error as Error).message.replace(/\.$/, "");
  const advice = error instanceof AgentError ? MEMORY_ADVICE[error.code] : undefined;
  return advice ? `${message}. ${advice}` : `${message}.`;
}

export async function explain(error: AgentError, settings: Settings): Promise<Problem> {
  const isOfChain = error.message.includes("every model failed:\n");
  if (!isOfChain) return explainOne(error, settings);
  const lines = [...error.message.matchAll(FAILURE_OF_MODEL)];
  const causes = lines.map(async ([, model, message = "", code]) => {
    const cause = await explainOne(new AgentError(code as ErrorCode, message, { model }), settings);
    return { ...cause, title: `${model}: ${cause.title}` };
  });
  return {
    title: "Every model failed",
    advice: "Mend any one, and continue.",
    causes: await Promise.all(causes),
  };
}

async function explainOne(error: AgentError, { models }: Settings): Promise<Problem> {
  const model = models.find(({ id }) => id === error.model);
  const known = error.message.includes(NO_SANDBOX) ? SANDBOX_ADVICE : ADVICE[error.code];
  const general: Advice = known ?? ["The run failed", "Continue to try again."];
  const [title, advice] = (model && (await explainConnection(error.code, model))) ?? general;
  return { title, advice, detail: error.message };
}

async function explainConnection(code: ErrorCode, model: ModelSetting): Promise<Advice | undefined> {
  if (code === "network") return explainNetwork(addressOf(model.baseURL));
  if (code === "auth" && formerAddressOf(model)) {
    return ["No key was sent", "The key was given for another base URL. Enter this server's under Routing."];
  }
  if ((code === "auth" || code === "bad_request") && lacksHiddenParts(model)) {
    return [
      "The base URL lacks its hidden parts",
      "Paste the whole URL under Routing. A reload forgets them unless you keep the key.",
    ];
  }
}

/** A page cannot tell a refused preflight from a dead server, except by asking again without CORS. */
async function explainNetwork(address: string): Promise<Advice> {
  const { origin } = new URL(address);
  if (!(await answers(address, "no-cors"))) {
    return [`No server answers at ${origin}`, "Start the server, or correct the base URL under Routing."];
  }
  const cors = `let it accept ${location.origin}. For Ollama, put that in OLLAMA_ORIGINS.`;
  if (await answers(address, "cors"))
    return ["The connection broke", `Continue to try again. If the server restricts CORS, ${cors}`];
  return [`${origin} does not allow this page (CORS)`, `The server is running: ${cors}`];
}

async function answers(address: string, mode: RequestMode): Promise<boolean> {
  try {
    await fetch(`${address}/models`, { mode, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
    return true;
  } catch {
    return false;
  }
}
