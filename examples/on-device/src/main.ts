import { AgentContext, type Run } from "agentfold";
import { createAgents } from "./agent";
import { loadModel } from "./load-model";
import { addEntry, page } from "./page";

const loading = loadModel((fraction) => {
  page.progress.value = fraction;
  page.status.textContent = fraction < 1 ? "Downloading the model…" : "Starting the model…";
});
loading
  .then(() => "The model is ready on this device.")
  .catch((error) => `The model did not load: ${error.message}`)
  .then((text) => {
    page.status.textContent = text;
    page.progress.hidden = true;
  });

const agents = createAgents(loading, (body) => {
  addEntry(page.sent, "To the remote model", JSON.stringify(JSON.parse(body), null, 2));
});
let context = new AgentContext();

async function send(text: string, isPrivate: boolean) {
  const agent = page.order.value === "on-device" ? agents.onDeviceFirst : agents.remoteFirst;
  addEntry(page.messages, isPrivate ? "You, in private" : "You", text);
  const run = agent.run(text, { context, scope: isPrivate ? ["pii"] : [] });
  page.stop.onclick = () => run.abort();

  setRunning(true);
  await showReply(run);
  setRunning(false);
  page.privateNote.hidden = !context.scopes.includes("pii");
}

async function showReply(run: Run) {
  const { heading, body } = addEntry(page.messages, "Answering…", "");
  try {
    for await (const event of run) {
      if (event.type === "text_delta") body.append(event.content);
      if (event.type === "retry") body.replaceChildren();
      if (event.type === "step_end") {
        heading.textContent = `The ${event.model} model`;
        heading.title = `${event.usage.input} tokens in, ${event.usage.output} out`;
      }
      if (event.type === "done" && event.result.status === "aborted") heading.textContent = "Stopped";
    }
  } catch (error) {
    heading.textContent = "Failed";
    body.textContent = error instanceof Error ? error.message : String(error);
  }
}

function setRunning(isRunning: boolean) {
  page.send.disabled = isRunning;
  page.restart.disabled = isRunning;
  page.stop.disabled = !isRunning;
}

page.form.onsubmit = (event) => {
  event.preventDefault();
  send(page.message.value, page.isPrivate.checked);
  page.message.value = "";
};

page.restart.onclick = () => {
  context = new AgentContext();
  page.messages.replaceChildren();
  page.privateNote.hidden = true;
};

setRunning(false);
