// Takes over the credentials that version 1 of the page stored: keys by model id, and some inside base URLs.

import { hideSecrets } from "./base-url";
import { giveSecrets } from "./keys";
import { changeBaseURL } from "./models";
import { persisted } from "./persisted";
import { settings } from "./settings";

/** They were in storage already, so they count as kept, and go on working. */
export function adoptOldKeys(): void {
  const oldKeys = persisted<[string, string][]>("keys", [], { example: [["id", "key"]] });
  const keys = new Map(oldKeys.value);
  for (const model of settings.value.models) {
    const { url } = hideSecrets(model.baseURL);
    const key = keys.get(model.uid);
    if (key) giveSecrets({ ...model, baseURL: url }, { key }, true);
    if (url !== model.baseURL) changeBaseURL(model, model.baseURL, true);
  }
  if (keys.size > 0) oldKeys.value = [];
}
