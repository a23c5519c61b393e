import { Agent, type ModelConfig, ModelRegistry, type Transport } from "agentfold";
import { polling, webSocket } from "agentfold/transports";

const model = { protocol: "openai-responses", model: "gpt-5" } satisfies ModelConfig;
const transports: Transport[] = [webSocket(), webSocket({ WebSocket }), polling({ intervalMs: 500 })];

for (const transport of transports) new ModelRegistry().register({ ...model, transport });

// @ts-expect-error The function must be called.
new Agent({ model: { ...model, transport: webSocket } });
// @ts-expect-error It takes the class, and not a socket.
webSocket({ WebSocket: new WebSocket("wss://example.test") });
