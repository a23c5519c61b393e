import { useEffect, useState } from "react";
import { loadEmbedder } from "../embedder";
import { searchWith } from "../memories";

const KEY = "copilot.searchByMeaning";
const OFF = "Finds help and preferences by other words too. It downloads about 40 MB, once.";

async function switchOn(signal: AbortSignal, report: (status: string) => void): Promise<void> {
  try {
    report("Loading the model…");
    const embedder = await loadEmbedder(signal, (percent) => {
      report(`Loading the model… ${Math.floor(percent)}%`);
    });
    report("Reading the help pages and your preferences…");
    await searchWith(embedder, signal);
    report("Ready. The model runs in this browser.");
  } catch (error) {
    if (signal.aborted) return;
    const reason = (error as Error).message;
    report(`The model failed (${reason}). Search by words still works. Switch off and on to try again.`);
  }
}

export function MeaningSwitch() {
  const [isOn, setIsOn] = useState(() => localStorage.getItem(KEY) === "true");
  const [status, setStatus] = useState("");

  useEffect(() => {
    if (!isOn) return;
    const controller = new AbortController();
    void switchOn(controller.signal, setStatus);
    return () => controller.abort();
  }, [isOn]);

  function toggle(): void {
    localStorage.setItem(KEY, String(!isOn));
    setIsOn(!isOn);
  }

  return (
    <section className="meaning-switch">
      <label>
        <input type="checkbox" role="switch" checked={isOn} aria-checked={isOn} onChange={toggle} />
        Search by meaning
      </label>
      <p className="hint" role="status">
        {isOn ? status : OFF}
      </p>
    </section>
  );
}
