// An agent with large tools of its own, for the Node soak.

import assert from "node:assert/strict";
import { Agent, tool } from "agentfold";
import { callReply, modelFor, textReply } from "../../tests/package/support/openai.mjs";
import { definitionsOf, ownDefinitionsIn } from "./own-tools.mjs";

let owners = 0;

/** Gives the agent, and `runAndCheck()`: a run with one call that its schema allows and one that it does not. */
export function makeOwnAgent() {
  const owner = `agent${owners++}`;
  const definitions = definitionsOf(owner);
  const { name } = definitions[0];
  const calls = [
    { id: "valid", name, args: { field_0: "Ada" } },
    { id: "invalid", name, args: { field_0: "Ada", field_1: [] } },
  ];
  let lastRequest;

  async function fetch(_url, init) {
    lastRequest = JSON.parse(Buffer.from(init.body));
    return lastRequest.messages.at(-1).role === "tool" ? textReply("Done.") : callReply(...calls);
  }

  const execute = ({ field_0 }) => `${owner} found ${field_0}`;
  const tools = definitions.map((definition) => tool({ ...definition, execute }));
  const agent = new Agent({ model: modelFor({ fetch }), system: owner, tools });

  async function runAndCheck() {
    assert.equal((await agent.run("Find Ada.").result).text, "Done.");
    const { sent, expected } = ownDefinitionsIn(lastRequest);
    assert.deepEqual(sent, expected);
    const [system, , , valid, invalid] = lastRequest.messages;
    assert.equal(system.content, owner);
    assert.equal(valid.content, `${owner} found Ada`);
    assert.match(invalid.content, /field_1/);
  }

  return { agent, runAndCheck };
}
