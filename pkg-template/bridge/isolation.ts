/** In workerd, and in Vercel's edge runtime, one request may not touch the streams and the promises of another. */
export const ARE_REQUESTS_ISOLATED = "WebSocketPair" in globalThis || "EdgeRuntime" in globalThis;
