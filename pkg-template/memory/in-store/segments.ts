// A segment is a log of one record, which holds some documents and is never changed. To remove a document's text from
// the store, its segment is written again without it, and the old one is deleted.

import type { Embedding, StoredDocument } from "../backend.js";
import { inEngine } from "../engine.js";
import { newTag } from "./register.js";

/** In characters, unless one document is larger. Deleting a document writes about this much. */
const FULL_SEGMENT = 512 * 1024;
/** A segment below this size is merged into any write. */
const SMALL_SEGMENT = 16 * 1024;

export interface SegmentDocument extends StoredDocument {
  /** That of the commit which added it. It tells a reader that a document in a new segment is one that it has. */
  revision: string;
}

export interface Segment {
  id: string;
  size: number;
}

export interface Rewrite {
  /** The record of each new segment, by its id. */
  added: Map<string, string>;
  dropped: string[];
}

export interface RewriteSource {
  segments: Segment[];
  /** The documents of a segment that stay. */
  survivorsOf(segmentId: string): SegmentDocument[];
}

/** Writes `documents`, and what stays of the `touched` segments. */
export function planRewrite(documents: SegmentDocument[], touched: string[], source: RewriteSource): Rewrite {
  const texts = [...touched.flatMap(source.survivorsOf), ...documents].map(encodeDocument);
  const dropped = [...touched];

  // As in a binary counter, a write takes in the segments that are not much larger than it is. So there are few small
  // segments, and a document is written again only a few times.
  let size = texts.reduce((sum, text) => sum + text.length, 0);
  const others = source.segments.filter(({ id }) => size > 0 && !touched.includes(id));
  for (const other of others.sort((first, second) => first.size - second.size)) {
    if (other.size > Math.max(2 * size, SMALL_SEGMENT) || size + other.size > FULL_SEGMENT) break;
    dropped.push(other.id);
    size += other.size;
  }
  const merged = dropped.slice(touched.length).flatMap(source.survivorsOf).map(encodeDocument);
  return { added: new Map(pack([...merged, ...texts]).map((record) => [newTag(), record])), dropped };
}

function pack(texts: string[]): string[] {
  const segments: string[][] = [];
  let room = 0;
  for (const text of texts) {
    if (text.length > room) {
      segments.push([]);
      room = FULL_SEGMENT;
    }
    segments.at(-1)?.push(text);
    room -= text.length;
  }
  return segments.map((documents) => `[${documents.join()}]`);
}

function encodeDocument({ revision, document, passages }: SegmentDocument): string {
  const encoded = passages.map(({ ranges, embedding }) => ({
    ranges,
    embedding: embedding && inBytes(embedding),
  }));
  return JSON.stringify({ revision, document, passages: encoded });
}

function inBytes({ model, dimensions, vector }: Embedding): Embedding {
  const bytes = typeof vector === "string" ? vector : inEngine(({ encodeVector }) => encodeVector(vector));
  return { model, dimensions, vector: bytes };
}
