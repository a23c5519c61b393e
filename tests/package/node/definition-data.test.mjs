// The templates and conditions of a definition, and how a wrong definition is refused.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fromDefinition } from "agentfold/workflow";
import { partsWith } from "./fixtures/definitions.mjs";

const INPUT = { name: "Ada", age: 36, tags: ["a", "b"], home: { "post code": "N1" }, größe: 2, none: null };
const VALUE = { type: "value", value: 1 };

const define = (step) => fromDefinition({ version: 1, step }, partsWith().parts);
const run = async (step, input = INPUT) => (await define(step).run(input).result).output;
const fill = (value, input) => run({ type: "value", value }, input);
const branchOn = (when) => ({ type: "branch", cases: [{ when, step: VALUE }] });

test("a lone placeholder keeps its type, and others become text", async () => {
  for (const [template, expected] of [
    ["{{input}}", INPUT],
    [" {{ input.age }}\r\n", 36],
    ["{{input.name}}, {{input.age}}: {{input.tags}}{{input.none}}", 'Ada, 36: ["a","b"]'],
    [
      ["{{input.tags[1]}}", "{{input.tags.length}}", "{{input.größe}}", 7],
      ["b", 2, 2, 7],
    ],
    [{ "{{key}}": { code: '{{input.home["post code"]}}' } }, { "{{key}}": { code: "N1" } }],
    ['{{{{input}} {"a":{"b":1}}', '{{input}} {"a":{"b":1}}'],
    ["C:\\{{input.name}} {{{input.age}}}", "C:\\Ada {36}"],
    ["", ""],
    [null, null],
  ]) {
    assert.deepEqual(await fill(template), expected);
  }
});

test("an optional value that is missing is left out of an object, null in a list, and nothing in a text", async () => {
  const missing = "{{input.none.deep?}}";
  assert.deepEqual(await fill({ missing, list: [missing], text: `<${missing}>` }), {
    list: [null],
    text: "<>",
  });
});

test("a placeholder reads only the data's own fields, and what it reads stays data", async () => {
  for (const field of ["nmae", "constructor", "__proto__", "name.trim", "tags[2]", "age.toFixed"]) {
    const message = /definition\.step\.value reads \{\{input\..*, but input/;
    await assert.rejects(fill(`{{input.${field}}}`), { code: "invalid_input", message });
  }
  assert.equal(
    await fill("Hi {{input.name}}", { name: "{{input.key}} $& ", key: "k" }),
    "Hi {{input.key}} $& ",
  );
  const saved = await run({ type: "value", value: { isAdmin: true }, saveAs: "__proto__" }, {});
  assert.deepEqual([saved.isAdmin, Object.keys(saved)], [undefined, ["__proto__"]]);
});

test("conditions compare values by their type", async () => {
  for (const [field, op, right, expected] of [
    ["age", "equals", 36, true],
    ["age", "equals", "36", false],
    ["name", "equals", "Ada\n", true],
    ["home", "equals", { "post code": "N1" }, true],
    ["none", "notEquals", null, false],
    ["age", "greaterThan", 36, false],
    ["age", "atLeast", 36, true],
    ["age", "lessThan", 100, true],
    ["age", "atMost", 35, false],
    ["name", "lessThan", "Bo", true],
    ["name", "contains", "da", true],
    ["tags", "contains", "c", false],
    ["missing?", "atMost", 5, false],
    ["none", "contains", "a", false],
    ["missing", "isEmpty", undefined, true],
    ["tags", "isEmpty", undefined, false],
    ["age", "isNotEmpty", undefined, true],
  ]) {
    const output = await run(branchOn({ left: `{{input.${field}}}`, op, right }));
    assert.equal(output === 1, expected, `${field} ${op} ${right}`);
  }
});

test("data that does not fit fails with invalid_input and the path, before the step runs", async () => {
  for (const [step, input, message] of [
    [
      branchOn({ left: "{{input}}", op: "atLeast", right: 5 }),
      "8",
      /step\.cases\[0\]\.when needs two numbers/,
    ],
    [branchOn({ left: "{{input}}", op: "contains", right: 5 }), 5, /when needs a list or two texts/],
    [{ type: "map", items: "{{input}}", step: VALUE }, "[]", /step\.items must give a list/],
    [{ type: "tool", tool: "refund", saveAs: "sent" }, [1], /step\.saveAs needs an object/],
  ]) {
    await assert.rejects(run(step, input), { code: "invalid_input", message });
  }
});

test("a wrong step is refused at once, with the path of its fault", () => {
  const agent = { type: "agent", model: "small" };
  const nested = (levels) => (levels === 0 ? VALUE : { type: "map", step: nested(levels - 1) });
  assert.ok(define(nested(19)));
  for (const [step, start] of [
    [undefined, " must be a step"],
    [{ type: "script" }, ".type must be one of: agent"],
    [{ type: "value" }, ".value is missing"],
    [{ ...VALUE, code: "1" }, ' has no field "code"'],
    [{ type: "value", value: () => 1 }, ".value cannot be a function"],
    [{ type: "value", value: ["{{name}}"] }, '.value[0] has "{{name}}", which is no placeholder'],
    [{ type: "value", value: "{{input.a + 1}}" }, ".value has"],
    [{ type: "value", value: "{{input.a" }, ".value has"],
    [{ type: "value", value: "{{item}}" }, '.value has "{{item}}", which is no placeholder. Within a map'],
    [{ type: "sequence", steps: [] }, ".steps needs at least one step"],
    [{ type: "parallel", steps: [VALUE] }, ".steps must be an object"],
    [{ type: "parallel", steps: { a: { type: "use", use: "toString" } } }, '.steps.a.use is "toString", but'],
    [{ type: "sequence", name: "A", steps: [{ ...VALUE, name: "A" }] }, '.steps[0].name is "A", as is'],
    [{ ...agent, model: ["small", "huge"] }, '.model[1] is "huge", but the models are: small, large'],
    [{ ...agent, model: { protocol: "anthropic" } }, ".model must be a string"],
    [{ ...agent, scope: "pii" }, ' has no field "scope"'],
    [{ ...agent, system: "Hi {{input}}" }, ".system cannot read the input"],
    [{ ...agent, tools: ["send", "send"] }, ".tools[1]"],
    [{ ...agent, output: { $ref: "#/nowhere" } }, ".output"],
    [{ type: "tool", tool: "mail" }, '.tool is "mail", but the tools are: refund'],
    [{ type: "tool", tool: "refund", args: { id: 1 } }, '.args lacks "orderId"'],
    [{ type: "tool", tool: "refund", args: { orderId: 1, nte: "" } }, '.args has "nte", but'],
    [{ type: "tool", tool: "send", args: "To {{input}}" }, ".args must be an object"],
    [
      { type: "loop", step: VALUE, until: { left: "{{input}}", op: "isEmpty" }, maxRounds: 1 },
      ".until.left has",
    ],
    [{ type: "map", step: VALUE, items: "input.list" }, ".items must be a list"],
    [{ type: "map", step: VALUE, concurrency: 0 }, ".concurrency must be"],
    [branchOn("input.age > 5"), ".cases[0].when must be a condition"],
    [branchOn({ left: "input.age", op: "equals", right: 5 }), ".cases[0].when.left must read a value"],
    [branchOn({ not: { left: "{{input}}", op: "==", right: 5 } }), ".cases[0].when.not.op must be one of"],
    [branchOn({ any: [{ left: "{{input}}", op: "equals" }] }), ".cases[0].when.any[0].right is missing"],
    [branchOn({ left: "{{input}}", op: "atMost", right: null }), ".cases[0].when.right must be a number"],
    [nested(20), `${".step".repeat(20)} lies more than 20 steps deep`],
  ]) {
    const expected = `definition.step${start}`;
    assert.throws(
      () => define(step),
      ({ code, message }) => {
        assert.deepEqual([code, message.slice(0, expected.length)], ["invalid_config", expected]);
        return true;
      },
    );
  }
});

test("so are a wrong definition and wrong parts", () => {
  const deep = JSON.parse(`${"[".repeat(200)}${"]".repeat(200)}`);
  for (const [definition, parts, message] of [
    ['{"version":1}', {}, /JSON\.parse/],
    [{ version: 2, step: VALUE }, {}, /version must be 1/],
    [{ version: 1, step: { type: "value", value: deep } }, {}, /levels deep/],
    [{ version: 1, step: VALUE }, { agentOptions: { retry: { tries: 2 } } }, /^parts\.agentOptions\.retry/],
    [{ version: 1, step: VALUE }, { model: {} }, /parts has no field "model"/],
    [
      { version: 1, step: { type: "use", use: "seven" } },
      { steps: { seven: 7 } },
      /^parts\.steps\.seven must be/,
    ],
  ]) {
    assert.throws(() => fromDefinition(definition, parts), { code: "invalid_config", message });
  }
});
