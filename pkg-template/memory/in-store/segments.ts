// A segment is a log of one record, which holds some documents and is never changed. To remove a document's text from
// the store, its segment is written again without it, and the old one is deleted.

import { toBase64 } from "../../base64.js";
import type { Embedding, StoredDocument } from "../backend.js";
import { inEngine } from "../engine.js";
import { searchedTexts } from "../passages.js";
import { TERMS_VERSION } from "../terms.js";
import { newTag } from "./register.js";

/** By the size of its documents, unless one is larger. Deleting a document writes about this much. */
const FULL_SEGMENT = 512 * 1024;
/** A segment below this size is merged into any write. */
const SMALL_SEGMENT = 16 * 1024;
/** For each further byte of a letter in UTF-8. Text without spaces has a list of words that is several times its size. */
const BEYOND_ASCII_WEIGHT = 4;

export interface SegmentDocument extends StoredDocument {
  /** That of the commit which added it. It tells a reader that a document in a new segment is one that it has. */
  revision: string;
}

/** A segment's record, once it is parsed. */
export interface SegmentContent {
  /** That of its documents, which for ASCII is their bytes. */
  size: number;
  documents: SegmentDocument[];
  /** The engine's list of the passages' words. It only saves time, and is made again for another version. */
  words: { version: number; list: string };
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

interface RewriteSource {
  segments: Segment[];
  /** The documents of a segment that stay. */
  survivorsOf(segmentId: string): SegmentDocument[];
}

interface EncodedDocument {
  stored: SegmentDocument;
  size: number;
}

/** Writes `documents`, and what stays of the `touched` segments. */
export function planRewrite(documents: SegmentDocument[], touched: string[], source: RewriteSource): Rewrite {
  const encoded = [...touched.flatMap(source.survivorsOf), ...documents].map(encodeDocument);
  const dropped = [...touched];

  // As in a binary counter, a write takes in the segments that are not much larger than it is. So there are few small
  // segments, and a document is written again only a few times.
  let size = sizeOf(encoded);
  const others = source.segments.filter(({ id }) => size > 0 && !touched.includes(id));
  for (const other of others.sort((first, second) => first.size - second.size)) {
    if (other.size > Math.max(2 * size, SMALL_SEGMENT) || size + other.size > FULL_SEGMENT) break;
    dropped.push(other.id);
    size += other.size;
  }
  const merged = dropped.slice(touched.length).flatMap(source.survivorsOf).map(encodeDocument);
  const records = pack([...merged, ...encoded]).map(encodeSegment);
  return { added: new Map(records.map((record) => [newTag(), record])), dropped };
}

export function wordListOf({ documents, words }: SegmentContent): string {
  return words.version === TERMS_VERSION ? words.list : newWordList(documents);
}

function newWordList(documents: StoredDocument[]): string {
  const texts = documents.flatMap(({ document, passages }) => searchedTexts(document, passages));
  const joined = texts.map((text) => text.replaceAll("\0", " ")).join("\0");
  return toBase64(inEngine(({ wordList }) => wordList(joined)));
}

function pack(documents: EncodedDocument[]): EncodedDocument[][] {
  const segments: EncodedDocument[][] = [];
  let room = 0;
  for (const document of documents) {
    if (document.size > room) {
      segments.push([]);
      room = FULL_SEGMENT;
    }
    segments.at(-1)?.push(document);
    room -= document.size;
  }
  return segments;
}

function sizeOf(documents: EncodedDocument[]): number {
  return documents.reduce((sum, { size }) => sum + size, 0);
}

function encodeSegment(encoded: EncodedDocument[]): string {
  const documents = encoded.map(({ stored }) => stored);
  const words = { version: TERMS_VERSION, list: newWordList(documents) };
  return JSON.stringify({ size: sizeOf(encoded), documents, words } satisfies SegmentContent);
}

function encodeDocument({ revision, document, passages }: SegmentDocument): EncodedDocument {
  const encoded = passages.map(({ ranges, embedding }) => ({
    ranges,
    embedding: embedding && inBytes(embedding),
  }));
  const stored = { revision, document, passages: encoded };
  const json = JSON.stringify(stored);
  const beyondAscii = new TextEncoder().encode(json).length - json.length;
  return { stored, size: json.length + BEYOND_ASCII_WEIGHT * beyondAscii };
}

function inBytes({ model, dimensions, vector }: Embedding): Embedding {
  const bytes =
    typeof vector === "string" ? vector : toBase64(inEngine(({ encodeVector }) => encodeVector(vector)));
  return { model, dimensions, vector: bytes };
}
