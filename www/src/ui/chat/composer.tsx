import { ArrowUp, CornerDownRight, ImagePlus, Square, X } from "lucide-preact";
import { send } from "../../state/actions";
import { chat, isRunning } from "../../state/chat";
import { attach, attachments, draftText, takeDraft } from "../../state/draft";
import { IMAGE_TYPES } from "../../state/read-image";
import { Button, FileButton } from "../controls";
import { Media } from "./content";

export const COMPOSER_ID = "message";
const STOP_ID = "stop";

function submit(event: Event): void {
  event.preventDefault();
  const content = takeDraft();
  if (content) send(content);
}

export function stop(): void {
  chat.value?.stop();
  // The Stop button is about to go, and would take the keyboard's place with it.
  if (document.activeElement?.id === STOP_ID) document.getElementById(COMPOSER_ID)?.focus();
}

function onKeyDown(event: KeyboardEvent): void {
  // Enter also confirms a word that an input method is composing.
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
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
        {isRunning.value && <Button id={STOP_ID} icon={Square} label="Stop" onClick={stop} />}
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
