import assert from "node:assert/strict";
import { createHash, createHmac, generateKeyPairSync, verify } from "node:crypto";
import { fileURLToPath } from "node:url";
import { EventStreamCodec } from "@smithy/eventstream-codec";
import { Agent } from "agentfold";
import { callBlock, claudeReply, claudeSays } from "../../../support/ai-sdk.mjs";
import { serve } from "../../../support/server.mjs";
import { simpleTool } from "../../../support/tools.mjs";

const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const SYNTHETIC_ENV = {
  AWS_ACCESS_KEY_ID: "AKIDEXAMPLE",
  AWS_SECRET_ACCESS_KEY: "synthetic-secret",
  AWS_SESSION_TOKEN: `IQoJb3JpZ2luX2Vj${createHash("sha512").update("synthetic").digest("base64")}`,
  GOOGLE_CLIENT_EMAIL: "agent@example.com",
  GOOGLE_PRIVATE_KEY: privateKey.export({ type: "pkcs8", format: "pem" }),
};

// The addresses and the bodies below are those of @aws-sdk/client-bedrock-runtime 3 and @anthropic-ai/vertex-sdk 1.2
// for the same conversation, except that Anthropic's client names a later `anthropic_version`.
const BEDROCK =
  "https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-5-5/converse-stream";
const VERTEX =
  "https://aiplatform.googleapis.com/v1/projects/my-project/locations/global/publishers/anthropic/models/claude-sonnet-5-5:streamRawPredict";
const GOOGLE_TOKENS = "https://oauth2.googleapis.com/token";

/** A stub of both clouds, which plays `replies` and gives a token for a valid assertion. */
function stubClouds(replies) {
  const requests = [];
  async function fetch(url, init) {
    const request = new Request(url, init);
    const text = await request.text();
    if (request.url === GOOGLE_TOKENS) return grantToken(new URLSearchParams(text).get("assertion"));
    requests.push({ url: request.url, headers: request.headers, text, body: JSON.parse(text) });
    return replies[requests.length - 1];
  }
  return { fetch, requests };
}

function grantToken(assertion) {
  const [header, claims, signature] = assertion.split(".");
  const isSigned = verify(
    "sha256",
    Buffer.from(`${header}.${claims}`),
    publicKey,
    Buffer.from(signature, "base64url"),
  );
  const { iss } = JSON.parse(Buffer.from(claims, "base64url"));
  return Response.json({ access_token: `token-of-${iss}` }, { status: isSigned ? 200 : 400 });
}

/** Signature Version 4, for a path that needs no escaping. */
function assertSigned({ url, headers, text }) {
  const sha256 = (data) => createHash("sha256").update(data).digest("hex");
  const hmac = (key, data) => createHmac("sha256", key).update(data).digest();
  const { host, pathname } = new URL(url);
  const date = headers.get("x-amz-date");
  const scope = `${date.slice(0, 8)}/us-east-1/bedrock/aws4_request`;
  const [, names] = headers.get("authorization").match(/SignedHeaders=([^,]+)/);
  const lines = names.split(";").map((name) => `${name}:${name === "host" ? host : headers.get(name)}\n`);
  const canonical = ["POST", pathname, "", lines.join(""), names, sha256(text)].join("\n");
  const key = scope.split("/").reduce(hmac, `AWS4${SYNTHETIC_ENV.AWS_SECRET_ACCESS_KEY}`);
  const signature = hmac(key, ["AWS4-HMAC-SHA256", date, scope, sha256(canonical)].join("\n")).toString(
    "hex",
  );

  assert.equal(
    headers.get("authorization"),
    `AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/${scope}, SignedHeaders=${names}, Signature=${signature}`,
  );
  assert.equal(headers.get("x-amz-security-token"), SYNTHETIC_ENV.AWS_SESSION_TOKEN);
}

/** A reply of one block, in AWS's binary event stream. */
function converseReply({ start, delta, stopReason }) {
  const codec = new EventStreamCodec(String, Buffer.from);
  const events = Object.entries({
    messageStart: { role: "assistant" },
    ...(start && { contentBlockStart: { contentBlockIndex: 0, start } }),
    contentBlockDelta: { contentBlockIndex: 0, delta },
    contentBlockStop: { contentBlockIndex: 0 },
    messageStop: { stopReason },
    metadata: { usage: { inputTokens: 3, outputTokens: 2, totalTokens: 5 } },
  });
  const frames = events.map(([name, fields]) => {
    const headers = {
      ":message-type": { type: "string", value: "event" },
      ":event-type": { type: "string", value: name },
    };
    return codec.encode({ headers, body: Buffer.from(JSON.stringify(fields)) });
  });
  return new Response(Buffer.concat(frames));
}

function converseSays(text) {
  return converseReply({ delta: { text }, stopReason: "end_turn" });
}

function askWithTool(model) {
  return new Agent({ model, tools: [simpleTool("weather", () => "Rain")], maxTokens: 99 }).run("Go").result;
}

/** The package would prefer these to what the recipe gives it. */
function hideOwnSettings(t) {
  const original = process.env;
  const kept = Object.entries(original).filter(([name]) => !name.startsWith("AWS_"));
  process.env = Object.fromEntries(kept);
  t.after(() => {
    process.env = original;
  });
}

export const EXAMPLES = {
  async "createAmazonBedrock("(example, t) {
    hideOwnSettings(t);
    const named = { toolUseId: "tooluse_1", name: "weather" };
    // As AWS does when it computes another signature.
    const message = `The Canonical String should have been\nx-amz-security-token:${SYNTHETIC_ENV.AWS_SESSION_TOKEN}\n`;
    const { fetch, requests } = stubClouds([
      converseReply({
        start: { toolUse: named },
        delta: { toolUse: { input: "{}" } },
        stopReason: "tool_use",
      }),
      converseSays("Wet."),
      Response.json({ message }, { status: 403, headers: { "x-amzn-requestid": "request-1" } }),
    ]);
    const model = (await example.inNode({ globals: { fetch } })).bedrockModel(SYNTHETIC_ENV);

    assert.equal((await askWithTool(model)).text, "Wet.");
    const { url, body } = requests[1];
    assert.equal(url, BEDROCK);
    assertSigned(requests[1]);
    assert.deepEqual(body.messages, [
      { role: "user", content: [{ text: "Go" }] },
      { role: "assistant", content: [{ toolUse: { ...named, input: {} } }] },
      { role: "user", content: [{ toolResult: { toolUseId: "tooluse_1", content: [{ text: "Rain" }] } }] },
    ]);
    assert.equal(body.toolConfig.tools[0].toolSpec.name, "weather");
    assert.deepEqual(body.inferenceConfig, { maxTokens: 99 });

    const refusal = { code: "auth", requestId: "request-1", message: /security-token:\[redacted\]\s*$/ };
    await assert.rejects(askWithTool(model), refusal);
  },

  async "createVertexAnthropic("(example) {
    const call = claudeReply([callBlock("toolu_1", "weather", "{}")], { reason: "tool_use" });
    const { fetch, requests } = stubClouds([call, claudeSays("Wet.")]);
    const { vertexModel } = await example.inNode({ globals: { fetch } });

    assert.equal((await askWithTool(vertexModel(SYNTHETIC_ENV))).text, "Wet.");
    const { url, headers, body } = requests[1];
    assert.equal(url, VERTEX);
    assert.equal(headers.get("authorization"), "Bearer token-of-agent@example.com");
    const { tools, tool_choice, ...rest } = body;
    assert.equal(tools[0].name, "weather");
    assert.deepEqual(rest, {
      anthropic_version: "vertex-2023-10-16",
      max_tokens: 99,
      stream: true,
      messages: [
        { role: "user", content: [{ type: "text", text: "Go" }] },
        { role: "assistant", content: [{ type: "tool_use", id: "toolu_1", name: "weather", input: {} }] },
        { role: "user", content: [{ type: "tool_result", tool_use_id: "toolu_1", content: "Rain" }] },
      ],
    });
  },

  async "export default"(example, t) {
    const refusal = Response.json({ message: "No access to the model" }, { status: 403 });
    const clouds = stubClouds([converseSays("From Bedrock"), refusal, claudeSays("From Vertex")]);
    const stub = await serve(t, async (request) => {
      const url = new URL(request.url).searchParams.get("url");
      return clouds.fetch(url, { method: "POST", headers: request.headers, body: await request.text() });
    });
    const prelude = new URL("../../fixtures/send-all-to.mjs", import.meta.url);
    const main = `
      import { sendAllTo } from ${JSON.stringify(fileURLToPath(prelude))};
      import worker from "./example.ts";
      sendAllTo("${stub}");
      export default { fetch: (request) => worker.fetch(request, ${JSON.stringify(SYNTHETIC_ENV)}) };`;
    // Wrangler's platform. AWS's packages have no `exports`, and are found by their `browser` and `module` fields.
    const { origin } = await example.inWorkerd({ prelude, main, bundling: { platform: "browser" } });
    const ask = async () => (await fetch(origin, { method: "POST", body: "Go" })).text();

    assert.deepEqual([await ask(), await ask()], ["From Bedrock", "From Vertex"]);
    assert.deepEqual(
      clouds.requests.map(({ url }) => url),
      [BEDROCK, BEDROCK, VERTEX],
    );
    assertSigned(clouds.requests[0]);
  },
};
