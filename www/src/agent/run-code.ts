/** As an expression: people end a function with a semicolon. */
export function asExpression(code: string): string {
  return code.trim().replace(/;$/, "");
}

/** Each call gets a worker of its own, which an abort ends even within a loop. Without `args`, only compiles. */
export async function runCode(
  code: string,
  args: unknown,
  signal: AbortSignal,
  timeoutMs: number,
): Promise<unknown> {
  signal.throwIfAborted();
  const worker = new Worker(new URL("./tool-worker.ts", import.meta.url), { type: "module" });
  let timer: number | undefined;
  const result = new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => ("error" in data ? reject(new Error(data.error)) : resolve(data.result));
    worker.onerror = ({ message }) => reject(new Error(message ?? "the tool's worker could not be loaded"));
    signal.addEventListener("abort", () => reject(signal.reason));
    // A tool's `timeoutMs` would also count the wait for a free worker.
    timer = setTimeout(
      () =>
        reject(new Error(`The tool timed out after ${timeoutMs} ms. It may or may not have taken effect.`)),
      timeoutMs,
    );
    worker.postMessage({ code: asExpression(code), args });
  });
  return result.finally(() => {
    clearTimeout(timer);
    worker.terminate();
  });
}
