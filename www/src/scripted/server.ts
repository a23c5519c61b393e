// The scripted model. It speaks OpenAI's protocol through `fetch`, so the whole real path runs, with no network.

import { type ChatBody, type Reply, replyTo } from "./script";

const PIECE_MS = 14;
const FIRST_PIECE_MS = 250;

let isTourOverloaded = true;

export async function scriptedFetch({ body }: RequestInit): Promise<Response> {
  const json = new TextDecoder().decode(body as Uint8Array);
  const reply = replyTo(JSON.parse(json) as ChatBody);
  await pause(FIRST_PIECE_MS);
  if (reply.failsOnce) {
    isTourOverloaded = !isTourOverloaded;
    if (!isTourOverloaded)
      return Response.json({ error: { message: "A scripted overload" } }, { status: 503 });
  }
  const events = toEvents(reply, json.length);
  const stream = new ReadableStream<string>({
    async pull(controller) {
      const { done, value } = events.next();
      controller.enqueue(`data: ${done ? "[DONE]" : JSON.stringify(value)}\n\n`);
      if (done) controller.close();
      else await pause(PIECE_MS);
    },
  });
  const headers = { "content-type": "text/event-stream" };
  return new Response(stream.pipeThrough(new TextEncoderStream()), { headers });
}

function* toEvents(reply: Reply, requestLength: number): Generator<object> {
  const { reasoning = "", text = "", calls = [] } = reply;
  const event = (delta: object) => ({ choices: [{ index: 0, delta }] });
  for (const piece of piecesOf(reasoning)) yield event({ reasoning_content: piece });
  for (const piece of piecesOf(text)) yield event({ content: piece });
  for (const [index, { name, args }] of calls.entries()) {
    yield event({
      tool_calls: [{ index, id: `call_${crypto.randomUUID().slice(0, 8)}`, function: { name } }],
    });
    for (const piece of piecesOf(JSON.stringify(args))) {
      yield event({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
  }
  yield {
    choices: [{ index: 0, delta: {}, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
    usage: {
      prompt_tokens: tokensIn(requestLength),
      completion_tokens: tokensIn(JSON.stringify(reply).length),
    },
  };
}

const piecesOf = (text: string) => text.match(/.{1,5}/gsu) ?? [];
const tokensIn = (characters: number) => Math.ceil(characters / 4);
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
