import { Plus } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { scopes } from "../../state/chat";
import { connect, PRESETS } from "../../state/presets";
import { change, DEFAULTS, settings, stepChain } from "../../state/settings";
import { askToConfirm } from "../confirm";
import { Button, Labels, onSingleClick } from "../controls";
import { AgentSettings } from "./agent-settings";
import { Chain } from "./chain";
import { ModelCard } from "./model-card";

export function Routing() {
  const [addedUid, setAddedUid] = useState<string>();
  // These take the focus from a button that has gone.
  const modelsHeading = useRef<HTMLHeadingElement>(null);
  const chainsHeading = useRef<HTMLHeadingElement>(null);
  const isScripted = stepChain.value[0]?.isScripted;

  async function goBack() {
    const isConfirmed = await askToConfirm({
      title: "Go back to the scripted model?",
      consequence: "Your chains and your numbers for folding are reset. Your models and their keys stay.",
      action: "Reset the chains",
    });
    if (!isConfirmed) return;
    change({ chains: DEFAULTS.chains, fold: DEFAULTS.fold });
    chainsHeading.current?.focus();
  }

  return (
    <div class="scroller form">
      <h2 ref={modelsHeading} tabIndex={-1}>
        Models
      </h2>
      <div class="row">
        {Object.entries(PRESETS).map(([name, preset]) => (
          <Button key={name} icon={Plus} onClick={onSingleClick(() => setAddedUid(connect(name, preset)))}>
            {preset.label}
          </Button>
        ))}
      </div>
      {settings.value.models.map((model) => (
        <ModelCard
          key={model.uid}
          model={model}
          isNew={model.uid === addedUid}
          onRemoved={() => modelsHeading.current?.focus()}
        />
      ))}

      <h2 ref={chainsHeading} tabIndex={-1}>
        Chains
      </h2>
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
      {!isScripted && <Button onClick={goBack}>Go back to the scripted model</Button>}

      <AgentSettings />
    </div>
  );
}
