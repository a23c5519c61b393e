// Each model's key, and the hidden parts of its base URL. They are in memory alone unless their owner keeps them.

import { batch, signal } from "@preact/signals";
import type { ModelConfig } from "agentfold";
import { addressOf, type HiddenParts, placeholdersIn, revealSecrets } from "./base-url";
import { persisted } from "./persisted";
import { configOf, type ModelSetting } from "./settings";

interface Secrets {
  key: string;
  hidden: HiddenParts;
}

/** Any tab can change a model's base URL, so secrets name the one address that may receive them. */
interface AddressedSecrets extends Secrets {
  uid: string;
  address: string;
}

const NONE: Secrets = { key: "", hidden: {} };

const kept = persisted<AddressedSecrets[]>("secrets", [], { example: [{ uid: "", address: "", ...NONE }] });
const unkept = signal<AddressedSecrets[]>([]);

/** There can be two: this tab's own, and one that another tab has kept. */
function entriesOf({ uid }: ModelSetting): AddressedSecrets[] {
  return [...kept.value, ...unkept.value].filter((entry) => entry.uid === uid && !isEmpty(entry));
}

/** Only those that were given for the model's present address. */
export function secretsOf(model: ModelSetting): Secrets {
  const address = addressOf(model.baseURL);
  return entriesOf(model).find((entry) => entry.address === address) ?? NONE;
}

export function configWithSecrets(model: ModelSetting): ModelConfig {
  const { key, hidden } = secretsOf(model);
  return {
    ...configOf(model),
    baseURL: revealSecrets(model.baseURL, hidden),
    apiKey: key.trim() || undefined,
  };
}

export function isKept({ uid }: ModelSetting): boolean {
  return kept.value.some((entry) => entry.uid === uid);
}

export function lacksHiddenParts(model: ModelSetting): boolean {
  const { hidden } = secretsOf(model);
  return placeholdersIn(model.baseURL).some((placeholder) => !(placeholder in hidden));
}

/** The address that the model's secrets were given for, if it has another now. */
export function formerAddressOf(model: ModelSetting): string | undefined {
  return isEmpty(secretsOf(model)) ? entriesOf(model)[0]?.address : undefined;
}

/** Gives them for the model's present address. Any that were given for another are forgotten. */
export function giveSecrets(model: ModelSetting, changes: Partial<Secrets>, keep = isKept(model)): void {
  const { key, hidden } = { ...secretsOf(model), ...changes };
  put({ uid: model.uid, address: addressOf(model.baseURL), key, hidden }, keep);
}

export function moveSecretsToPresentAddress(model: ModelSetting): void {
  giveSecrets(model, entriesOf(model)[0] ?? NONE);
}

export function keepSecrets(model: ModelSetting, keep: boolean): void {
  const [former] = formerAddressOf(model) ? entriesOf(model) : [];
  if (former) put(former, keep);
  else giveSecrets(model, {}, keep);
}

export function forgetSecrets({ uid }: Pick<ModelSetting, "uid">): void {
  for (const entries of [kept, unkept]) {
    const others = entries.value.filter((entry) => entry.uid !== uid);
    if (others.length < entries.value.length) entries.value = others;
  }
}

function put(entry: AddressedSecrets, keep: boolean): void {
  const entries = keep ? kept : unkept;
  batch(() => {
    forgetSecrets(entry);
    entries.value = [...entries.value, entry];
  });
}

function isEmpty({ key, hidden }: Secrets): boolean {
  return !key && Object.keys(hidden).length === 0;
}
