import { CodeXml, History, Moon, Plus, Sun } from "lucide-preact";
import { useState } from "preact/hooks";
import { openConversation } from "../state/library";
import { persisted } from "../state/persisted";
import { stepChain } from "../state/settings";
import { view } from "../state/view";
import { CodeDialog } from "./code-dialog";
import { Button } from "./controls";
import { usePrefersDark } from "./hooks";
import { LibraryDialog } from "./library-dialog";

/** Empty to follow the system. */
const theme = persisted("theme", "");
theme.subscribe((chosen) => {
  document.documentElement.style.colorScheme = chosen;
});

export function Header() {
  const [dialog, setDialog] = useState<"library" | "code">();
  const close = () => setDialog(undefined);
  const [model] = stepChain.value;
  const prefersDark = usePrefersDark();
  const isDark = theme.value ? theme.value === "dark" : prefersDark;
  return (
    <header>
      <img src="./icon.svg" alt="" width={22} height={22} />
      <h1>
        agentfold <span>playground</span>
      </h1>
      <button
        type="button"
        class={`model-badge ${model?.isScripted ? "scripted" : ""}`}
        onClick={() => (view.value = "Routing")}
      >
        {model?.isScripted ? "Scripted model" : (model?.id ?? "No model")}
      </button>
      <div class="actions">
        <Button icon={Plus} label="New conversation" onClick={() => openConversation()}>
          <span class="wide-only">New</span>
        </Button>
        <Button icon={History} label="Conversations" onClick={() => setDialog("library")}>
          <span class="wide-only">Conversations</span>
        </Button>
        <Button icon={CodeXml} label="Copy as code" onClick={() => setDialog("code")}>
          <span class="wide-only">Copy as code</span>
        </Button>
        <Button
          icon={isDark ? Sun : Moon}
          label={isDark ? "Use the light theme" : "Use the dark theme"}
          onClick={() => (theme.value = isDark ? "light" : "dark")}
        />
      </div>
      {dialog === "library" && <LibraryDialog onClose={close} />}
      {dialog === "code" && <CodeDialog onClose={close} />}
    </header>
  );
}
