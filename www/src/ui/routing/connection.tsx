import type { Protocol } from "agentfold";
import { placeholdersIn } from "../../state/base-url";
import { FIELDS, faultOf } from "../../state/fields";
import {
  formerAddressOf,
  giveSecrets,
  isKept,
  keepSecrets,
  lacksHiddenParts,
  moveSecretsToPresentAddress,
  secretsOf,
} from "../../state/keys";
import { changeBaseURL, changeModel } from "../../state/models";
import type { ModelSetting } from "../../state/settings";
import { Button, Checkbox, Field } from "../controls";
import { CheckedField, Setting } from "../setting";

const PROTOCOLS: Protocol[] = ["openai-compat", "openai-responses", "anthropic", "gemini"];

export function Connection({ model }: { model: ModelSetting }) {
  const { key } = secretsOf(model);
  return (
    <>
      <Setting {...FIELDS.baseURL} value={model.baseURL} onChange={(text) => changeBaseURL(model, text)} />
      <NoteOnSecrets model={model} />
      <CheckedField label={FIELDS.key.label} fault={faultOf(FIELDS.key, key)}>
        {(validity) => (
          <input
            {...validity}
            type="password"
            autocomplete="off"
            value={key}
            onInput={(event) => giveSecrets(model, { key: event.currentTarget.value })}
          />
        )}
      </CheckedField>
      <Checkbox checked={isKept(model)} onChange={(keep) => keepSecrets(model, keep)}>
        Keep the key in this browser, unencrypted
      </Checkbox>
      <div class="fields">
        <Setting
          {...FIELDS.model}
          value={model.model}
          onChange={(text) => changeModel(model, { model: text })}
        />
        <Field label="Protocol">
          <select
            value={model.protocol}
            onChange={(event) => changeModel(model, { protocol: event.currentTarget.value as Protocol })}
          >
            {PROTOCOLS.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
      </div>
    </>
  );
}

function NoteOnSecrets({ model }: { model: ModelSetting }) {
  const formerAddress = formerAddressOf(model);
  if (formerAddress) {
    return (
      <div class="row caution" role="status">
        <p>The key was given for {formerAddress}, so it is not sent to this address.</p>
        <Button onClick={() => moveSecretsToPresentAddress(model)}>Use it for this address</Button>
      </div>
    );
  }
  if (lacksHiddenParts(model)) {
    return (
      <p class="caution">This tab does not have the hidden parts of this URL. Paste the whole URL again.</p>
    );
  }
  if (placeholdersIn(model.baseURL).length === 0) return null;
  return <p class="hint">The hidden parts are sent as you gave them, and are kept only if the key is.</p>;
}
