// The declarations of the AI SDK and the MCP client name this type of Node's. The rest of Node's types stay out,
// so that ours are seen to need none.
type Buffer = Uint8Array;
