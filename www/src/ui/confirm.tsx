// Asks before something is lost for good.

import { Trash2 } from "lucide-preact";
import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, type ButtonProps, onSingleClick } from "./controls";

interface Question {
  title: string;
  /** What would be lost. */
  consequence: string;
  /** The text of the button that goes ahead. */
  action: string;
}

/** Gives whether the user went ahead. By then the focus is back where it was. */
export function askToConfirm(question: Question): Promise<boolean> {
  const host = document.body.appendChild(document.createElement("div"));
  return new Promise((resolve) => {
    function finish(isConfirmed: boolean): void {
      render(null, host);
      host.remove();
      resolve(isConfirmed);
    }
    render(<Confirmation {...question} onAnswer={finish} />, host);
  });
}

interface DeleteButtonProps extends ButtonProps {
  name: string;
  consequence?: string;
  onDelete(): void;
}

/** A bin that asks first. With children, it shows them beside the bin. */
export function DeleteButton(props: DeleteButtonProps) {
  const { name, consequence = "This cannot be undone.", onDelete, ...rest } = props;

  async function ask() {
    if (await askToConfirm({ title: `Delete ${name}?`, consequence, action: "Delete for good" })) onDelete();
  }

  return (
    <Button {...rest} icon={Trash2} label={rest.children ? undefined : `Delete ${name}`} onClick={ask} />
  );
}

function Confirmation(props: Question & { onAnswer(isConfirmed: boolean): void }) {
  const { title, consequence, action, onAnswer } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  // This focuses Cancel, so a second Enter loses nothing.
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const answer = (returnValue: "yes" | "no") => onSingleClick(() => dialog.current?.close(returnValue));

  return (
    <dialog
      ref={dialog}
      class="confirmation"
      role="alertdialog"
      aria-labelledby="confirmation-title"
      aria-describedby="confirmation-consequence"
      onClose={({ currentTarget }) => onAnswer(currentTarget.returnValue === "yes")}
    >
      <h2 id="confirmation-title">{title}</h2>
      <p id="confirmation-consequence">{consequence}</p>
      <div class="row">
        <Button onClick={answer("no")}>Cancel</Button>
        <Button class="danger" onClick={answer("yes")}>
          {action}
        </Button>
      </div>
    </dialog>
  );
}
