import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { scopes } from "../../state/chat";
import { connect, PRESETS } from "../../state/presets";
import { change, DEFAULTS, settings, stepChain } from "../../state/settings";
import { Button, Field, Labels, Setting } from "../controls";
import { Chain } from "./chain";
import { ModelCard } from "./model-card";

export function Routing() {
  const [addedId, setAddedId] = useState<string>();
  const { models, system, maxSteps, fold } = settings.value;
  const isScripted = stepChain.value[0]?.isScripted;
  return (
    <div class="scroller form">
      <h2>Models</h2>
      <div class="row">
        {Object.entries(PRESETS).map(([name, preset]) => (
          <Button key={name} icon={Plus} onClick={() => setAddedId(connect(name, preset))}>
            {preset.label}
          </Button>
        ))}
      </div>
      {models.map((model) => (
        <ModelCard key={model.id} model={model} isNew={model.id === addedId} />
      ))}

      <h2>Chains</h2>
      <p class="hint">
        A request goes to the first model that is cleared for its labels, and to the next if that fails.{" "}
        {scopes.value.length > 0
          ? "This conversation holds "
          : "This conversation holds no labelled data yet."}
        <Labels scopes={scopes.value} />
      </p>
      <Chain name="model" title="Default" />
      <Chain name="tools" title="Steps with tools" />
      <Chain name="text" title="Steps without tools" />
      <Chain name="summary" title="Summaries" />
      {!isScripted && (
        <Button onClick={() => change({ chains: DEFAULTS.chains, fold: DEFAULTS.fold })}>
          Go back to the scripted model
        </Button>
      )}

      <h2>Agent</h2>
      <Field label="System prompt">
        <textarea
          rows={3}
          value={system}
          onInput={(event) => change({ system: event.currentTarget.value })}
        />
      </Field>
      <div class="fields">
        <Setting
          label="Steps in a run"
          isNumber
          value={maxSteps}
          onChange={(text) => change({ maxSteps: Number(text) })}
        />
        <Setting
          label="Fold at tokens (0: never)"
          isNumber
          value={fold.atTokens}
          onChange={(text) => change({ fold: { ...fold, atTokens: Number(text) } })}
        />
        <Setting
          label="Steps left unfolded"
          isNumber
          value={fold.keepSteps}
          onChange={(text) => change({ fold: { ...fold, keepSteps: Number(text) } })}
        />
      </div>
    </div>
  );
}
