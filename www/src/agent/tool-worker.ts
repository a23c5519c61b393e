// Runs one call of a tool's code, away from the page.

self.onmessage = async ({ data: { code, args } }: MessageEvent<{ code: string; args?: unknown }>) => {
  try {
    const execute = new Function(`return (${code}\n);`)();
    if (typeof execute !== "function") throw new TypeError("it must be one function, such as (args) => 42");
    postMessage({ result: args === undefined ? null : await execute(args) });
  } catch (error) {
    postMessage({ error: error instanceof Error ? error.message : String(error) });
  }
};
