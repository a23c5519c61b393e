// What the model is told of the tools. TypeScript itself checks that the declarations mean what the schemas do.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { codeTool } from "agentfold/code";
import { jsonSchema } from "ai";
import { z } from "zod";
import { temporaryDirectory } from "../support/directory.mjs";
import { simpleTool } from "../support/tools.mjs";

const TSC = fileURLToPath(new URL("../../../node_modules/.bin/tsc", import.meta.url));

function declarationsOf(tools) {
  return codeTool({ tools }).description.split("\n\n").slice(1).join("\n\n");
}

test("descriptions and constraints are comments", () => {
  const parameters = z.object({
    status: z.enum(["open", "paid"]).describe("Ends with */"),
    limit: z.int().min(1).default(20),
    emails: z.array(z.string().max(80)).optional(),
  });
  const output = z.array(z.object({ id: z.string() }));
  const list = simpleTool("list-orders", () => [], {
    description: "Lists orders.\nNewest first.",
    parameters,
    output,
  });
  assert.equal(
    declarationsOf([list]),
    `declare const tools: {
  /** Lists orders.
   * Newest first. */
  "list-orders"(args: {
    /** Ends with *\\/ */
    status: "open" | "paid";
    /** @integer @default 20 @minimum 1 */
    limit?: number;
    /** Each item: @maxLength 80 */
    emails?: string[];
  }): Promise<{
    id: string;
  }[]>;
};`,
  );
});

test("the declarations compile, take what the schemas take, and refuse what they refuse", async (t) => {
  const Folder = z.object({
    name: z.string(),
    get folders() {
      return z.array(Folder);
    },
  });
  const shape = (kind, key) => z.object({ kind: z.literal(kind), [key]: z.number() });
  const text = { type: "string" };
  const under = (schema, rest) => ({ type: "object", properties: { it: schema }, required: ["it"], ...rest });
  /** The parameters, a value that fits them, and one that does not. */
  const cases = [
    [{ it: { type: "string", required: true } }, "a", 1],
    [
      z.object({ it: Folder }),
      { name: "a", folders: [{ name: "b", folders: [] }] },
      { name: "a", folders: [1] },
    ],
    [
      z.object({ it: z.union([shape("circle", "radius"), shape("square", "side")]).array() }),
      [{ kind: "square", side: 1 }],
      [{ kind: "circle", side: 1 }],
    ],
    [z.object({ it: z.tuple([z.string(), z.number()]) }), ["a", 1], [1, "a"]],
    [z.object({ it: z.record(z.string(), z.boolean().nullable()) }), { a: null }, { a: 1 }],
    [jsonSchema(under({ enum: [1, "a\n", null] })), "a\n", 2],
    [under({ type: ["integer", "null"] }), null, "1"],
    [under({ type: "array", items: [text], additionalItems: { type: "number" } }), ["a", 1], ["a", "b"]],
    [
      under({ allOf: [under(text), { properties: { "a b": text }, required: ["a b"] }] }),
      { it: "", "a b": "" },
      { it: "" },
    ],
    [under({ anyOf: [{ $ref: "#" }, text] }), { it: { it: "a" } }, { it: { it: 1 } }],
    [under({ $ref: "#/definitions/a~1b%20c" }, { definitions: { "a/b c": text } }), "a", 1],
    [under({ $ref: "#/$defs/Promise" }, { $defs: { Promise: text } }), "a", 1],
    [under({ $ref: "#/$defs/Promise" }, { $defs: { Promise: { type: "number" } } }), 1, "a"],
    [under(under(text, { additionalProperties: { type: "number" } })), { it: "a", other: 1 }, { other: 1 }],
  ];
  const tools = cases.map(([parameters], index) => simpleTool(`tool${index}`, () => {}, { parameters }));
  const uses = cases.flatMap(([, fitting, unfitting], index) => [
    `tools.tool${index}(${JSON.stringify({ it: fitting })});`,
    "// @ts-expect-error",
    `tools.tool${index}(${JSON.stringify({ it: unfitting })});`,
  ]);
  tools.push(simpleTool("new", () => "", { output: z.string().transform(Number).pipe(z.number()) }));
  tools.push(simpleTool("when", () => new Date(), { output: z.date() }));
  uses.push("tools.new({}) satisfies Promise<number>;");

  const cwd = await temporaryDirectory(t);
  const program = [declarationsOf(tools), ...uses].join("\n");
  await writeFile(join(cwd, "program.ts"), program);
  const { status, stdout } = spawnSync(TSC, ["--strict", "--noEmit", "program.ts"], {
    cwd,
    encoding: "utf8",
  });
  assert.equal(status, 0, `${stdout}\n${program}`);
});
