// A contender is NAME.mjs, or NAME/PROTOCOL.mjs where each protocol has imports of its own. It exports
//
//   create({ protocol, baseURL, execute, maxSteps }) => async ({ messages, onText, onPartial }) => {}
//
// Its agent has the tool in settings.mjs, which calls `execute(args)`. It calls `onText` for each text delta and,
// if it has `partials`, `onPartial` with the tool's arguments so far. One with `allProtocols` speaks all four.

export const CONTENDERS = {
  agentfold: { title: "agentfold", kind: "subject", partials: true, allProtocols: true },
  pi: { title: "pi", kind: "peer", partials: true, allProtocols: true },
  xsai: { title: "xsai", kind: "peer" },
  "ai-sdk": { title: "AI SDK", kind: "peer", allProtocols: true },
  bare: { title: "Bare loop", kind: "limit" },
  "bare-bytes": { title: "Bare, bytes kept", kind: "limit" },
  "bare-copy": { title: "Bare, bytes copied", kind: "limit" },
};
