// What a script can be written as, what it sees, and what the model is told of it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Agent, ToolRegistry, toolContent } from "agentfold";
import { codeTool } from "agentfold/code";
import { temporaryDirectory } from "../support/directory.mjs";
import { runProgram } from "../support/program.mjs";
import { outcomeIn, runScript, scriptAgent, scriptWriter } from "../support/scripts.mjs";
import { callOnce, payTool, simpleTool } from "../support/tools.mjs";
import { never } from "../support/waiting.mjs";

const echo = simpleTool("echo", (args) => args);
const FENCE = "```";

test("the model gets the value and the logs, and none of the results", async () => {
  const read = simpleTool("read", ({ id }) => ({ id, amount: id * 10, note: "Long text" }));
  const code = `
    let sum = 0;
    for (const id of [1, 2, 3]) sum += (await tools.read({ id })).amount;
    console.log("Sum:", sum, { of: new Set([1, 2]) });
    console.error(new Error("Oh"), undefined);
    return { sum, big: 2n ** 64n, map: new Map([["a", 1]]) };`;
  const { context } = await scriptAgent([read]).run(code).result;
  assert.deepEqual(outcomeIn(context), {
    value: { sum: 60, big: "18446744073709551616", map: { a: 1 } },
    logs: ['Sum: 60 {"of":[1,2]}', "Error: Oh undefined"],
  });
  assert.doesNotMatch(JSON.stringify(context.messages), /Long text/);
});

test("a script gets each result as the tool gave it", async () => {
  const values = [
    "text",
    "42",
    '{"a":1}',
    '"quoted"',
    "",
    "null",
    " 1 ",
    "😀\0",
    42,
    null,
    false,
    { a: [1] },
  ];
  const parts = [{ type: "image", mediaType: "image/png", data: "iVBORw0K" }];
  const tools = [simpleTool("give", ({ at }) => values[at]), simpleTool("draw-it", () => toolContent(parts))];
  const code = `
    const all = [];
    for (let at = 0; at < ${values.length}; at++) all.push(await tools.give({ at }));
    return [all, await tools["draw-it"]()];`;
  assert.deepEqual((await runScript(code, tools)).value, [values, parts]);
});

test("a fence or a function around the script changes nothing", async () => {
  const body = "const { a } = await tools.echo({ a: 7 });\nreturn a; // Done";
  const forms = [
    `${FENCE}js\n${body}\n${FENCE}`,
    `\n${FENCE}typescript\r\n${body.replaceAll("\n", "\r\n")}\r\n${FENCE}\r\n`,
    `${FENCE}\n${body}`,
    `${FENCE}js return 7${FENCE}`,
    `Here is the script:\n${FENCE}javascript\n${body}\n${FENCE}\nIt returns 7.`,
    `async () => {\n${body}\n}`,
    `async ({ tools }) => {\n${body}\n};`,
    `async (tools) => {\n${body}\n}`,
    `// Reads a\nasync function () {\n${body}\n}`,
    `${FENCE}js\nasync function read() {\n${body}\n}\n${FENCE}`,
    `const read = async () => {\n${body}\n};`,
    `(async () => {\n${body}\n})();`,
    `await (async function () {\n${body}\n})()`,
    `async function read() {\n${body}\n}\nread().catch(console.error);\n`,
    `const read = async () => {\n${body}\n}\nawait read()`,
    `async function read() {\n${body}\n}\n(async () => {\n  return read();\n})();`,
    `async function read() {\n${body}\n}\n\n// Start\nread().catch((error) => {\n  throw error;\n});`,
    `async function read() {\n${body}\n}\n// Done`,
    `async () => {\n${body}\n}; /* Done */`,
    `const branch = "main"; // The main one\nasync function main() {\n${body}\n}`,
    `const helper = () => 1\nasync function run() {\n${body}\n}`,
    `async function read() {\n${body}\n} // End\nlet unused = 1\nread() // Go`,
    `const unused = 1;\nasync function main() {\n${body}\n}`,
    `const unused = 1;\nexport default async function () {\n${body}\n}`,
    `export async function main() {\n${body}\n}`,
    `async function main() {\n${body}\n}\nreturn main();`,
  ];
  for (const form of forms) assert.deepEqual(await runScript(form, [echo]), { value: 7, logs: [] }, form);
});

test("what only looks like a fence or a wrapper is left alone", async () => {
  const markdown = `\n${FENCE}js\nexport default 1\n${FENCE}\n`;
  const inTemplate = `return \`${markdown.replaceAll("`", "\\`")}\``;
  assert.equal((await runScript(inTemplate)).value, markdown);

  const wipe = "async function wipe() { console.log(2) }";
  for (const code of [
    `console.log(1);\n${wipe}`,
    `${wipe}\nwhile (console.log(1)) {}`,
    `${wipe}\n(console).log(1)`,
    `${wipe}\nconsole.log(1);\nif (false)\nwipe()`,
    `${wipe}\nif (!console.log(1)) {} else {\nwipe()\n}`,
  ]) {
    assert.deepEqual(await runScript(code), { value: null, logs: ["1"] }, code);
  }
  assert.equal((await runScript("await tools.echo({ a: 1 })", [echo])).value, null);
});

test("a script that ends in a call of its own function runs whole", async () => {
  const step = "let steps = 0;\nasync function step() { console.log(++steps) }\n";
  for (const end of [
    "await step(); await step();",
    "await step();\n  await step();",
    "for (const _ of [1, 2]) {\nawait step();\n}",
    "if (true) {\nawait step(); await step();\n}",
  ]) {
    assert.deepEqual((await runScript(step + end)).logs, ["1", "2"], end);
  }
});

test("a fence within a string of a script that does not compile is never run", async () => {
  for (const code of [
    `console.log(\`Run this:\n${FENCE}js\nconsole.log("Ran")\n${FENCE}\n\`)`,
    'const text: string = `\n~~~\nconsole.log("Ran")\n~~~\n`',
  ]) {
    assert.match((await runScript(code)).error, /^SyntaxError: .*\nOn line \d: .*$/);
  }
});

test("an error has its line, as the model wrote it", async () => {
  const fail = simpleTool("fail", () => Promise.reject(new Error("No such order")));
  const cases = [
    ["const a = 1;\nconst b = ;", /^SyntaxError: .*\nOn line 2: const b = ;$/],
    [
      "async function () {\n  1;\n  let a: number = 1;\n}",
      /^SyntaxError: .*\nOn line 3: let a: number = 1;$/,
    ],
    ["if (true) {\n  1;\n", /^SyntaxError: .*\nOn line 2: 1;$/],
    [`${FENCE}js\nawait 1;\nnull.length;\n${FENCE}`, /^TypeError: .*\nOn line 3: null.length;$/],
    ['\nJSON.parse("{");', /^SyntaxError: .*\nOn line 2: JSON.parse/],
    ["\n\nawait tools.fail();", /^Error: No such order\nOn line 3: await tools.fail\(\);\n/],
    ["const id = 1;\nawait tools.fail({\n  id: String(id),\n});", /\nOn line 2: await tools.fail/],
    ['tools.fail;\nconst name = "fail";\nawait tools[name]();', /\nOn line 3: /],
    ["await tools.find();", /On line 1: .*\nThere is no tool named "find". The tools are: echo, fail.$/],
    ["return { order: tools.echo() }", /holds a Promise: await it first/],
    ["throw { code: 7 }", /^The script threw \{"code":7\}$/],
  ];
  for (const [code, expected] of cases) assert.match((await runScript(code, [echo, fail])).error, expected);
});

test("a failure has the logs, and tells what became of the calls", async () => {
  const tools = [echo, payTool().pay, simpleTool("hang", never, { timeoutMs: 1 })];
  const code = `
    await Promise.allSettled([tools.echo(), tools.echo(), tools.echo(1)]);
    console.log("Half");
    await Promise.all([tools.pay(), tools.hang()]);`;
  const lines = (await runScript(code, tools)).error.split("\n");
  assert.deepEqual(lines.slice(2), [
    "Logs:",
    "Half",
    "Its calls, in order, of which none was undone:",
    "2 × echo: succeeded",
    "1 × echo: failed or denied",
    "1 × pay: not run",
    "1 × hang: outcome unknown",
  ]);

  const alternating = "for (let n = 0; n < 99; n++) await tools.echo(n % 2 || {}).catch(() => {}); throw 1";
  assert.equal((await runScript(alternating, tools)).error.split("\n").length, 23);
});

test("calls that the script did not await are finished, and their failures are logged", async () => {
  const sent = [];
  const send = simpleTool("send", ({ to }) => (to ? sent.push(to) : Promise.reject(new Error("To whom?"))));
  const code = `
    ["a", ""].forEach(async (to) => {
      await tools.echo();
      await tools.send({ to });
    });
    return "Sent";`;
  const { value, logs } = await runScript(code, [echo, send]);
  assert.deepEqual([value, sent, logs.length], ["Sent", ["a"], 1]);
  assert.match(logs[0], /To whom\?\nOn line 4/);
});

test("a script sees nothing of the host, or of an earlier script", async () => {
  const agent = scriptAgent([echo]);
  await agent.run("globalThis.left = 1; Object.prototype.left = 1; JSON.stringify = null").result;
  const names = ["left", "fetch", "process", "require", "setTimeout", "WebAssembly", "crypto", "std", "os"];
  const code = `
    const globals = [globalThis, tools.echo.constructor("return this")(), (await tools.echo()).constructor];
    const found = ${JSON.stringify(names)}.filter((name) => globals.some((object) => name in object));
    return [found, Object.keys(tools), await import("node:fs").catch(() => "No modules")];`;
  const { context } = await agent.run(code).result;
  assert.deepEqual(outcomeIn(context).value, [[], ["echo"], "No modules"]);
});

test("a script that overflows the host's own stack gets an error result, and does not see that stack", async () => {
  async function main(code) {
    const { runScript } = await import("./support/scripts.mjs");
    console.log(JSON.stringify(await runScript(code)));
  }
  const code = "function dig() { console.log(); dig() }\ntry { dig() } catch (error) { return error.stack }";
  const { stdout } = await runProgram(main, code, ["--stack-size=120"]);
  assert.match(JSON.parse(stdout).error, /^RangeError/);
  assert.doesNotMatch(stdout, /node_modules/);
});

test("each script has random numbers of its own, and a clock that moves with its results", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: 1_000_000 });
  const wait = simpleTool("wait", () => t.mock.timers.tick(500));
  const code = "const start = Date.now(); await tools.wait(); return [start, Date.now(), Math.random()]";
  const [first, second] = [await runScript(code, [wait]), await runScript(code, [wait])];
  assert.deepEqual(first.value.slice(0, 2), [1_000_000, 1_000_500]);
  assert.notEqual(first.value[2], second.value[2]);
});

test("it takes a registry and a name, and a copy of it is the same tool", async () => {
  const named = codeTool({ tools: new ToolRegistry().register(echo), name: "compute" });
  const { result } = await callOnce(
    { ...named, description: "Mine" },
    { code: "return tools.echo({ a: 1 })" },
  );
  assert.deepEqual(result, { value: { a: 1 }, logs: [] });
});

test("with its execute wrapped, it runs nothing, and says why", async () => {
  const code = codeTool({ tools: [echo] });
  const wrapped = { ...code, execute: (args, context) => code.execute(args, context) };
  const { text } = await new Agent({ model: scriptWriter, tools: [wrapped] }).run("return 1").result;
  assert.match(text, /execute was replaced/);
});

test("wrong options are refused by name", () => {
  const cases = [
    [undefined, /options must be an object/],
    [{}, /options.tools must be an array/],
    [{ tools: [echo, echo] }, /"echo", as is an earlier tool's/],
    [{ tools: [null] }, /a tool must be an object/],
    [{ tools: { echo: { inputSchema: {} } } }, /fromTools/],
    [{ tools: [], name: "run code" }, /name is "run code"/],
    [{ tools: [], needsApproval: true }, /no field "needsApproval"/],
    [{ tools: [], limits: { timeoutMs: 5 } }, /options.limits has no field "timeoutMs"/],
    [{ tools: [], limits: { cpuMs: "5" } }, /options.limits.cpuMs must be/],
    [{ tools: [], limits: { memoryMb: 5000 } }, /memoryMb must be at most/],
  ];
  for (const [options, message] of cases)
    assert.throws(() => codeTool(options), { code: "invalid_config", message });
});

test("quickjs-wasi is not needed until the first script, whose run then names it", async (t) => {
  const cwd = await temporaryDirectory(t);
  const installed = new URL("../node_modules/agentfold", import.meta.url);
  await cp(installed, join(cwd, "node_modules", "agentfold"), { recursive: true });
  const program = `
    import { Agent } from "agentfold";
    import { codeTool } from "agentfold/code";
    import { testModel } from "agentfold/testing";
    const model = testModel([{ text: "Hello" }, { toolCalls: [{ name: "run_code", args: { code: "" } }] }]);
    const agent = new Agent({ model, tools: [codeTool({ tools: [] })] });
    console.log((await agent.run("Hi").result).text);
    await agent.run("Go").result.catch(({ code, message }) => console.log(code, message));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], {
    cwd,
  });
  assert.match(stdout, /^Hello\ninvalid_config .*Is quickjs-wasi@[\d.]+ installed\?/);
});
