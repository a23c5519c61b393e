import { ArrowUp, CornerDownRight, ImagePlus, Square, X } from "lucide-preact";
import { send } from "../../state/actions";
import { chat, isRunning } from "../../state/chat";
import { attach, attachments, draftText, IMAGE_TYPES, takeDraft } from "../../state/draft";
import { Button, FileButton } from "../controls";
import { Media } from "./content";

export const COMPOSER_ID = "message";

function submit(event: Event): void {
  event.preventDefault();
  const content = takeDraft();
  if (content) send(content);
}

function stop(): void {
  chat.value?.stop();
  // The button that has the focus is about to go.
  document.getElementById(COMPOSER_ID)?.focus();
}

function onKeyDown(event: KeyboardEvent): void {
  // Enter and Escape also confirm or cancel a word that an input method is composing.
  if (event.isComposing) return;
  if (event.key === "Enter" && !event.shiftKey) submit(event);
  if (event.key === "Escape") stop();
}

function onPaste({ clipboardData }: ClipboardEvent): void {
  for (const file of clipboardData?.files ?? []) attach(file);
}

export function Composer() {
  return (
    <form class="composer" onSubmit={submit}>
      {attachments.value.length > 0 && (
        <ul class="attachments">
          {attachments.value.map((part, index) => (
            <li key={index}>
              <Media part={part} />
              <Button
                icon={X}
                label={`Remove ${part.name ?? "the image"}`}
                onClick={() => (attachments.value = attachments.value.toSpliced(index, 1))}
              />
            </li>
          ))}
        </ul>
      )}
      <div class="composer-row">
        <FileButton icon={ImagePlus} label="Attach an image" accept={IMAGE_TYPES.join()} onFile={attach} />
        <textarea
          id={COMPOSER_ID}
          aria-label="Message"
          rows={1}
          placeholder={isRunning.value ? "Steer the run…" : "Message the agent…"}
          value={draftText}
          onInput={(event) => (draftText.value = event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        {isRunning.value && <Button icon={Square} label="Stop" onClick={stop} />}
        <Button
          type="submit"
          class="primary"
          icon={isRunning.value ? CornerDownRight : ArrowUp}
          label={isRunning.value ? "Steer" : "Send"}
        />
      </div>
    </form>
  );
}
