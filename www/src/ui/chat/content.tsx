import type { Part } from "agentfold";
import { Paperclip } from "lucide-preact";
import { type Attachment, partsOf } from "../../state/content";

/** A user's or a tool's content, as plain text. */
export function Content({ content }: { content: string | Part[] }) {
  return partsOf(content).map((part, index) =>
    part.type === "text" ? (
      <p key={index} class="plain">
        {part.text}
      </p>
    ) : (
      <Media key={index} part={part} />
    ),
  );
}

/** Shows an image whose bytes are at hand. Anything at a URL is only named. */
export function Media({
  part: { type, mediaType, data, url, name },
  isMade,
}: {
  part: Attachment;
  isMade?: boolean;
}) {
  const source = data === undefined ? url : `data:${mediaType};base64,${data}`;
  if (type === "image" && source?.startsWith("data:image/")) {
    const description = isMade ? "An image that the model made" : "An attached image";
    return <img class={isMade ? "media made" : "media"} src={source} alt={name ?? description} />;
  }
  return (
    <span class="chip">
      <Paperclip size={11} />
      {name ?? (data === undefined ? url : mediaType)}
    </span>
  );
}
