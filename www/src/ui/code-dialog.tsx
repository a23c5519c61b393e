import { Download } from "lucide-preact";
import { asCode, MEMORY_FILE } from "../agent/as-code";
import { branch } from "../state/chat";
import { textOf } from "../state/content";
import { downloadJson } from "../state/download";
import { settings, usesMemory } from "../state/settings";
import { Button, Code, CopyButton, Dialog } from "./controls";
import { useDocuments } from "./memory/use-documents";

export function CodeDialog({ onClose }: { onClose(): void }) {
  const { documents = [] } = useDocuments();
  const asked = branch.value.findLast(
    ({ kind, messages }) => kind === "message" && messages[0]?.role === "user",
  );
  const code = asCode(settings.value, asked?.messages.map(textOf).join() ?? "Hello!");
  return (
    <Dialog title="This agent as a program" actions={<CopyButton text={code} />} onClose={onClose}>
      <p class="hint">
        It has your models, routing and tools. Keys and the hidden parts of URLs are read from the
        environment. There, a tool has no sandbox: its time-out holds, but cannot end a loop.
      </p>
      {usesMemory(settings.value) && documents.length > 0 && (
        <div class="row">
          <Button icon={Download} onClick={() => downloadJson(MEMORY_FILE, documents)}>
            Download {MEMORY_FILE}
          </Button>
          <span class="hint">Put it beside the program. It has every file and note, labelled or not.</span>
        </div>
      )}
      <Code>{code}</Code>
    </Dialog>
  );
}
