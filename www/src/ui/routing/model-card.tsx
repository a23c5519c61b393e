import type { Protocol } from "agentfold";
import { ChevronRight, Trash2 } from "lucide-preact";
import { isKept, keyOf, setKey, splitKey } from "../../state/keys";
import { changeModel, type ModelSetting, removeModel } from "../../state/settings";
import { Button, Checkbox, Field, Labels, Setting } from "../controls";
import { splitList } from "../format";

const PROTOCOLS: Protocol[] = ["openai-compat", "openai-responses", "anthropic", "gemini"];

export function ModelCard({ model, isNew }: { model: ModelSetting; isNew: boolean }) {
  const { id, isScripted, allowScopes, price } = model;
  const setPrice = (side: "input" | "output", text: string) =>
    changeModel(id, { price: { input: 0, output: 0, ...price, [side]: Number(text) } });
  return (
    <details class="card" open={isNew} aria-label={id}>
      <summary>
        <strong>{id}</strong>
        <span class="ellipsis hint">{isScripted ? "a script, with made-up prices" : model.model}</span>
        <Labels scopes={allowScopes} />
        <ChevronRight size={15} class="chevron" />
      </summary>
      <div class="card-body">
        {!isScripted && <Connection model={model} />}
        <div class="fields">
          <Setting
            label="Cleared for labels"
            placeholder="none"
            value={allowScopes.join(", ")}
            onChange={(text) => changeModel(id, { allowScopes: splitList(text) })}
          />
          <Setting
            label="$ per million in"
            isNumber
            value={price?.input}
            onChange={(text) => setPrice("input", text)}
          />
          <Setting
            label="$ per million out"
            isNumber
            value={price?.output}
            onChange={(text) => setPrice("output", text)}
          />
        </div>
        {!isScripted && (
          <Button icon={Trash2} onClick={() => remove(id)}>
            Remove {id}
          </Button>
        )}
      </div>
    </details>
  );
}

function remove(id: string): void {
  setKey(id, "", false);
  removeModel(id);
}

function Connection({ model: { id, model, protocol, baseURL } }: { model: ModelSetting }) {
  function setBaseURL(text: string) {
    const { key, ...rest } = splitKey(text);
    if (key) setKey(id, key);
    changeModel(id, rest);
  }

  return (
    <>
      <Field label="API key">
        <input
          type="password"
          autocomplete="off"
          value={keyOf(id)}
          onInput={(event) => setKey(id, event.currentTarget.value)}
        />
      </Field>
      <Checkbox checked={isKept(id)} onChange={(keep) => setKey(id, keyOf(id), keep)}>
        Keep the key in this browser, unencrypted
      </Checkbox>
      <Setting label="Base URL" value={baseURL} onChange={setBaseURL} />
      <div class="fields">
        <Setting label="Model name" value={model} onChange={(text) => changeModel(id, { model: text })} />
        <Field label="Protocol">
          <select
            value={protocol}
            onChange={(event) => changeModel(id, { protocol: event.currentTarget.value as Protocol })}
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
