// Turns whatever a tool returns into JSON. The tool has run by now, so little is refused.

import { isToolContent } from "../tool-content.js";
import { encodeWithin } from "./encode.js";
import { LARGEST_RESULT_MB, stringify } from "./stringify.js";
import type { Table } from "./table.js";
import { describeThrown } from "./thrown.js";

/** With a `table`, the original is kept there for a schema that may want more than its JSON. */
export function encodeResult(result: unknown, table?: Table): string {
  try {
    if (isToolContent(result)) {
      return `{"isParts":true,"value":${encodeWithin(LARGEST_RESULT_MB, result.parts, "invalid_input")}}`;
    }
    const held = table ? `,"held":${table.add(result)}` : "";
    return `{"value":${stringify(result)}${held}}`;
  } catch (thrown) {
    return JSON.stringify({ unusable: describeThrown(thrown) });
  }
}
