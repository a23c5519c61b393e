import { Play } from "lucide-preact";
import { PROMPTS } from "../../scripted/script";
import { send } from "../../state/actions";
import { change, stepChain } from "../../state/settings";
import { view } from "../../state/view";
import { Button } from "../controls";

function tryCodeMode(): void {
  change({ isCodeMode: true });
  send(PROMPTS.script);
}

export function Welcome() {
  const isScripted = stepChain.value[0]?.isScripted;
  return (
    <div class="welcome">
      <h2>See a run, rewind it, and try another way</h2>
      <p>
        The whole agent runs in this page.
        {isScripted && " To start with, its model is a script: no AI, no key and no network."}
      </p>
      {isScripted && (
        <button type="button" class="tour" onClick={() => send(PROMPTS.tour)}>
          <Play size={20} />
          <span>
            <strong>Take the tour</strong>
            Tools, a retry, a sub-agent, a labelled result, an approval and a fold
          </span>
        </button>
      )}
      <div class="row">
        {[PROMPTS.sum, PROMPTS.essay].map((prompt) => (
          <Button key={prompt} onClick={() => send(prompt)}>
            {prompt}
          </Button>
        ))}
        {isScripted && <Button onClick={tryCodeMode}>{PROMPTS.script}</Button>}
        {isScripted && <Button onClick={() => (view.value = "Routing")}>Connect a real model</Button>}
      </div>
    </div>
  );
}
