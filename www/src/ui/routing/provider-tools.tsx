import { Globe } from "lucide-preact";
import { FIELDS } from "../../state/fields";
import { changeModel } from "../../state/models";
import { WEB_SEARCH } from "../../state/provider-tools";
import type { ModelSetting } from "../../state/settings";
import { Button } from "../controls";
import { Setting } from "../setting";

export function ProviderTools({ model }: { model: ModelSetting }) {
  const { providerTools = "", protocol } = model;
  const search = WEB_SEARCH[protocol];
  const setTools = (text: string) => changeModel(model, { providerTools: text || undefined });
  return (
    <>
      <Setting
        {...FIELDS.providerTools}
        placeholder="None. Paste their JSON from the provider's docs"
        value={providerTools}
        onChange={setTools}
      />
      {search && !providerTools && (
        <Button icon={Globe} onClick={() => setTools(JSON.stringify([search]))}>
          Add web search
        </Button>
      )}
    </>
  );
}
