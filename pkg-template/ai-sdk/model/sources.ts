import type { Source } from "../../types/messages.js";
import type { SourcePart } from "./specification.js";

/** The core joins the sources that name the same page or file. */
export function readSource({ url, title, filename, providerMetadata = {} }: SourcePart): Source {
  // The part's own `id` is a random one, which the package made.
  const { fileId, citedText } = Object.assign({}, ...Object.values(providerMetadata));
  const fields = Object.entries({ url, title: title ?? filename, id: fileId, text: citedText });
  return Object.fromEntries(fields.filter(([, value]) => value && typeof value === "string"));
}
