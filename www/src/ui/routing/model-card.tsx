import { ChevronRight, Trash2 } from "lucide-preact";
import { FIELDS, idRule } from "../../state/fields";
import { LABELS_PLACEHOLDER, parseLabels } from "../../state/labels";
import { changeModel, removeModel, renameModel } from "../../state/models";
import { type ModelSetting, settings } from "../../state/settings";
import { askToConfirm } from "../confirm";
import { Button, Labels } from "../controls";
import { NumberSetting, Setting } from "../setting";
import { Connection } from "./connection";
import { ProviderTools } from "./provider-tools";

interface ModelCardProps {
  model: ModelSetting;
  isNew: boolean;
  onRemoved(): void;
}

export function ModelCard({ model, isNew, onRemoved }: ModelCardProps) {
  const { id, isScripted, allowScopes, price } = model;

  function setPrice(side: "input" | "output", amount: number | undefined) {
    const changed = { input: 0, output: 0, ...price, [side]: amount ?? 0 };
    const isCleared = amount === undefined && changed.input + changed.output === 0;
    changeModel(model, { price: isCleared ? undefined : changed });
  }

  async function remove() {
    const consequence = "Its settings, its key and its places in the chains are lost.";
    if (!(await askToConfirm({ title: `Remove ${id}?`, consequence, action: "Remove for good" }))) return;
    removeModel(model);
    onRemoved();
  }

  return (
    <details class="card" open={isNew} aria-label={id}>
      <summary>
        <strong class="ellipsis">{id}</strong>
        <span class="ellipsis hint">{isScripted ? "a script, with made-up prices" : model.model}</span>
        <Labels scopes={allowScopes} />
        <ChevronRight size={15} class="chevron" />
      </summary>
      <div class="card-body">
        {!isScripted && (
          <>
            <Connection model={model} />
            <Setting
              {...idRule(model, settings.value)}
              value={id}
              onChange={(text) => renameModel(model, text)}
            />
            <ProviderTools model={model} />
          </>
        )}
        <div class="fields">
          <Setting
            label="Cleared for labels"
            placeholder={LABELS_PLACEHOLDER}
            value={allowScopes.join(", ")}
            onChange={(text) => changeModel(model, { allowScopes: parseLabels(text) })}
          />
          <NumberSetting
            {...FIELDS.inputPrice}
            value={price?.input}
            onChange={(amount) => setPrice("input", amount)}
          />
          <NumberSetting
            {...FIELDS.outputPrice}
            value={price?.output}
            onChange={(amount) => setPrice("output", amount)}
          />
        </div>
        {!isScripted && (
          <Button icon={Trash2} onClick={remove}>
            Remove {id}
          </Button>
        )}
      </div>
    </details>
  );
}
