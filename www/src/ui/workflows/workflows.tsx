import { useEffect } from "preact/hooks";
import { shown } from "../../state/workflows/library";
import { Canvas } from "./canvas";
import { Inspector } from "./inspector";
import { onEditorKey, stopWorkflowOnEscape } from "./keys";
import { RunBar } from "./run-bar";
import { Starters } from "./starters";
import { Toolbar } from "./toolbar";
import { TypeDialog } from "./type-dialog";
import "../../styles/workflows.css";
import "../../styles/workflow-canvas.css";

addEventListener("keydown", stopWorkflowOnEscape);

export function Workflows() {
  const saved = shown.value;
  useEffect(() => {
    // The focus is on the body after a click on the canvas, or once a button has gone.
    document.body.addEventListener("keydown", onEditorKey);
    return () => document.body.removeEventListener("keydown", onEditorKey);
  }, []);

  if (!saved) {
    return (
      <div class="workflow-welcome scroller">
        <div class="form">
          <h2>Start a workflow</h2>
          <p class="hint">A workflow runs agents and tools in an order that you draw. It is kept as JSON.</p>
          <Starters />
        </div>
      </div>
    );
  }
  return (
    <>
      <Toolbar saved={saved} />
      <div key={saved.id} class="workflow-editor">
        <RunBar saved={saved} />
        <Canvas />
        <Inspector saved={saved} />
      </div>
      <TypeDialog />
    </>
  );
}
