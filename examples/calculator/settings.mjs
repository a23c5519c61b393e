const DEFAULT_QUESTION = "What is 6 times 7, plus 19?";
const LOCAL_PROTOCOLS = ["openai-compat", "openai-responses", "anthropic"];
const PROTOCOLS = [...LOCAL_PROTOCOLS, "gemini"];

/**
 * Reads `{ question, protocol, provider }` from the command's arguments and environment.
 * `provider` is `{ baseURL, model, apiKey }`, or undefined to ask for the local demo model.
 */
export function readSettings(args, env) {
  const question = args.join(" ").trim() || DEFAULT_QUESTION;
  const protocol = setting(env, "AGENTFOLD_PROTOCOL") ?? "openai-compat";
  if (!PROTOCOLS.includes(protocol)) {
    throw new Error(`AGENTFOLD_PROTOCOL is "${protocol}", but must be one of ${PROTOCOLS.join(", ")}.`);
  }

  const provider = readProvider(env);
  if (!provider && !LOCAL_PROTOCOLS.includes(protocol)) {
    throw new Error(
      `The local demo model does not speak ${protocol}. Set AGENTFOLD_MODEL and AGENTFOLD_API_KEY.`,
    );
  }
  return { question, protocol, provider };
}

/** A server of one's own may need no key, and a vendor needs no base URL. Both need a model. */
function readProvider(env) {
  const baseURL = setting(env, "AGENTFOLD_BASE_URL");
  const model = setting(env, "AGENTFOLD_MODEL");
  const apiKey = setting(env, "AGENTFOLD_API_KEY");
  if (!baseURL && !model && !apiKey) return undefined;

  if (!model) throw new Error("AGENTFOLD_MODEL is missing: set it to the name of the provider's model.");
  if (!baseURL && !apiKey) {
    throw new Error("AGENTFOLD_API_KEY is missing. For a server that needs no key, set AGENTFOLD_BASE_URL.");
  }
  return { baseURL, model, apiKey };
}

/** An empty value counts as unset. */
function setting(env, name) {
  return env[name]?.trim() || undefined;
}
