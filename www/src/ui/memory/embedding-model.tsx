import { RefreshCw } from "lucide-preact";
import { embedAgain } from "../../state/memory/embedding";
import { progress } from "../../state/memory/work";
import { canEmbed, changeMemory, embeddingModelOf, settings } from "../../state/settings";
import { Button, Field } from "../controls";
import { Setting } from "../setting";
import { WorkProgress } from "./work-progress";

/** A disabled button would lose the focus. */
function embedUnlessUnderWay(): void {
  if (progress.value?.kind !== "embedding") embedAgain();
}

export function EmbeddingModel({ hasDocuments, unembedded }: { hasDocuments: boolean; unembedded: number }) {
  const { embedding } = settings.value.memory;
  const servers = settings.value.models.filter(canEmbed);
  const server = servers.find(({ id }) => id === embedding.serverId);
  const model = embeddingModelOf(settings.value);

  function chooseServer({ currentTarget }: { currentTarget: HTMLSelectElement }) {
    changeMemory({ embedding: { ...embedding, serverId: currentTarget.value } });
  }

  function describe(): string {
    if (servers.length === 0) {
      return "The memory is searched by words. To search by meaning too, connect a server under Routing. Anthropic has no embeddings.";
    }
    if (!server) return "The memory is searched by words. To search by meaning too, choose a server.";
    if (!model) return "Enter the name of an embedding model that this server has.";
    const labels = server.allowScopes.join(", ");
    const cleared = labels ? `Text with a label other than ${labels}` : "Labelled text";
    return `Passages and queries go to ${server.id}, with its key. ${cleared} is not sent, and is found by its words.`;
  }

  return (
    <>
      <h2>Embedding model</h2>
      <div class="fields">
        <Field label="Server">
          <select value={server?.id ?? ""} disabled={servers.length === 0} onChange={chooseServer}>
            <option value="">None</option>
            {servers.map(({ id }) => (
              <option key={id} value={id}>
                {id}
              </option>
            ))}
          </select>
        </Field>
        {server && (
          <Setting
            label="Embedding model's name"
            value={embedding.model}
            onChange={(name) => changeMemory({ embedding: { ...embedding, model: name } })}
          />
        )}
      </div>
      <p class="hint">{describe()}</p>
      {model && hasDocuments && (
        <div class={`row embed-again ${unembedded > 0 ? "due" : ""}`}>
          <p role="status" aria-label="Embedding">
            {unembedded > 0
              ? `Files and notes without vectors from this model: ${unembedded}. They are found only by their words until you embed them again.`
              : "All that this model may receive has vectors from it."}
          </p>
          <Button icon={RefreshCw} onClick={embedUnlessUnderWay}>
            Embed again
          </Button>
        </div>
      )}
      <WorkProgress kind="embedding" />
    </>
  );
}
