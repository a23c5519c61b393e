// What each field of the settings accepts, in the words of the screen.

import { secretsOf } from "./keys";
import { checkProviderTools } from "./provider-tools";
import { type ModelSetting, modelsInUse, type Settings } from "./settings";

export interface Rule {
  label: string;
  /** Gives what is wrong, as the rest of a sentence that begins with the label. It never quotes the text. */
  check?(text: string): string | undefined;
}

const DAY_SECONDS = 86_400;
/** The agent's own limit for any call, which would end a longer one first. */
const MOST_TOOL_SECONDS = 300;
const MOST_COUNTED = 100_000_000;
const MODEL_ID = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._/()+-]{0,39}$/u;
const URL_START = /^(https?:\/\/|\/)[^/]/i;

function isWithin(text: string, least: number, most: number): boolean {
  return /^(\d+\.?\d*|\.\d+)(e-?\d+)?$/.test(text) && Number(text) >= least && Number(text) <= most;
}

function wholeNumber(least: number): Rule["check"] {
  return (text) => {
    if (isWithin(text, least, MOST_COUNTED) && Number.isInteger(Number(text))) return;
    return `must be a whole number from ${least} to ${MOST_COUNTED.toLocaleString("en")}`;
  };
}

function seconds(most: number): Rule["check"] {
  return (text) => {
    if (isWithin(text, 0.001, most)) return;
    return `must be a number of seconds above 0, and at most ${most.toLocaleString("en")}`;
  };
}

function price(text: string): string | undefined {
  if (!isWithin(text, 0, MOST_COUNTED)) return "must be a number of 0 or more, such as 2.5";
}

function baseURL(text: string): string | undefined {
  const isValid = URL_START.test(text) && !/[\s\\]/.test(text) && URL.canParse(text, location.href);
  if (!isValid) return "must be a URL such as http://localhost:8080/v1, or a path such as /llm/v1";
}

function optional(check: Rule["check"]): Rule["check"] {
  return (text) => (text === "" ? undefined : check?.(text));
}

export const FIELDS = {
  baseURL: { label: "Base URL", check: baseURL },
  key: {
    label: "API key",
    check: (text) => (/^[ -~]*$/.test(text) ? undefined : "has a character that no key has: paste it again"),
  },
  model: { label: "Model name", check: (text) => (text ? undefined : "must not be empty") },
  providerTools: { label: "Tools that the provider runs", check: optional(checkProviderTools) },
  inputPrice: { label: "$ per million in", check: optional(price) },
  outputPrice: { label: "$ per million out", check: optional(price) },
  maxSteps: { label: "Steps in a run", check: wholeNumber(1) },
  atTokens: { label: "Fold at tokens (0: never)", check: optional(wholeNumber(0)) },
  keepSteps: { label: "Steps left unfolded", check: optional(wholeNumber(0)) },
  firstByteMs: { label: "Until a reply starts", check: seconds(DAY_SECONDS) },
  idleMs: { label: "Silence in a reply", check: seconds(DAY_SECONDS) },
  toolMs: { label: "A call of your tools", check: seconds(MOST_TOOL_SECONDS) },
  runMs: { label: "A whole run", check: optional(seconds(DAY_SECONDS)) },
} satisfies Record<string, Rule>;

export function idRule({ uid }: ModelSetting, { models }: Settings): Rule {
  function check(text: string): string | undefined {
    if (!MODEL_ID.test(text)) return "must have 1 to 40 letters, digits, spaces or . _ - + / ( )";
    if (models.some((other) => other.id === text && other.uid !== uid)) return "is taken by another model";
  }
  return { label: "Name in the playground", check };
}

export function faultOf({ label, check }: Rule, value: string | number = ""): string | undefined {
  const fault = check?.(String(value).trim());
  return fault && `“${label}” ${fault}.`;
}

/** The first that would stop a run. Fields refuse what is wrong, but stored settings may hold anything. */
export function faultInSettings(settings: Settings): string | undefined {
  const { chains, maxSteps, fold } = settings;
  if (chains.model.length === 0) return "The chain “Default” needs a model.";
  const faults = [
    ...modelsInUse(settings).map(faultInModel),
    faultOf(FIELDS.maxSteps, maxSteps),
    faultOf(FIELDS.atTokens, fold.atTokens),
    faultOf(FIELDS.keepSteps, fold.keepSteps),
  ];
  return faults.find(Boolean);
}

export function faultInModel(model: ModelSetting): string | undefined {
  const fault =
    faultOf(FIELDS.baseURL, model.baseURL) ??
    faultOf(FIELDS.key, secretsOf(model).key) ??
    faultOf(FIELDS.model, model.model) ??
    faultOf(FIELDS.providerTools, model.providerTools) ??
    faultOf(FIELDS.inputPrice, model.price?.input) ??
    faultOf(FIELDS.outputPrice, model.price?.output);
  return fault && `${model.id}: ${fault}`;
}
