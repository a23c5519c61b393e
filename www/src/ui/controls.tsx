// The small pieces that every view is made of.

import { Check, Copy, Lock, type LucideIcon, X } from "lucide-preact";
import type { ButtonHTMLAttributes, ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { attempt } from "../state/problem";

export interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
}

export function Button({ icon: Icon, label, children, class: extra = "", ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      class={`button ${children ? "" : "icon"} ${extra}`}
      aria-label={label}
      title={label}
      {...rest}
    >
      {Icon && <Icon size={16} />}
      {children}
    </button>
  );
}

/** For a click that must not count twice, or whose button may appear under the second half of a double-click. */
export function onSingleClick(act: () => void): (event: MouseEvent) => void {
  return ({ detail: clickCount }) => {
    if (clickCount <= 1) act();
  };
}

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState<string>();
  const about = { title: "The text could not be copied", advice: "Select it, and copy it by hand." };
  const copy = () => attempt(about, () => navigator.clipboard.writeText(text).then(() => setCopied(text)));
  return (
    <Button icon={copied === text ? Check : Copy} onClick={copy}>
      {copied === text ? "Copied" : "Copy"}
    </Button>
  );
}

interface FileButtonProps extends ButtonProps {
  accept?: string;
  onFile?(file: File): void;
  /** With this, several files can be chosen at once. */
  onFiles?(files: File[]): void;
}

export function FileButton({ accept, onFile, onFiles, ...rest }: FileButtonProps) {
  const input = useRef<HTMLInputElement>(null);

  function take({ currentTarget }: { currentTarget: HTMLInputElement }) {
    const files = [...(currentTarget.files ?? [])];
    for (const file of files) onFile?.(file);
    onFiles?.(files);
    // So that choosing the same file again is a change too.
    currentTarget.value = "";
  }

  return (
    <>
      <Button {...rest} onClick={() => input.current?.click()} />
      <input ref={input} type="file" accept={accept} multiple={Boolean(onFiles)} hidden onChange={take} />
    </>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Checkbox(props: {
  checked?: boolean;
  onChange(checked: boolean): void;
  children: ComponentChildren;
}) {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={Boolean(props.checked)}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.children}
    </label>
  );
}

export function Labels({ scopes = [] }: { scopes?: string[] }) {
  return scopes.map((scope) => (
    <span key={scope} class="chip label" title="A label on data">
      <Lock size={11} />
      {scope}
    </span>
  ));
}

/** Long lines wrap, and a long text scrolls, by keyboard too. */
export function Code({ children }: { children: string }) {
  const mayScroll = children.length > 200 || children.split("\n").length > 4;
  return (
    <pre class="code" tabIndex={mayScroll ? 0 : undefined}>
      {children}
    </pre>
  );
}

interface DialogProps {
  title: string;
  actions?: ComponentChildren;
  isNarrow?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, actions, isNarrow, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    // The browser gives the focus back on `close`, but not when the dialog is removed.
    return () => queueMicrotask(() => opener?.focus());
  }, []);
  return (
    <dialog ref={dialog} class={isNarrow ? "narrow" : ""} aria-labelledby={titleId} onClose={onClose}>
      <div class="dialog-head">
        <h2 id={titleId}>{title}</h2>
        {actions}
        <Button icon={X} label="Close" onClick={onClose} />
      </div>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}
