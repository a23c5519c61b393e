/** The name that a script's own lines have in a stack. */
export const SCRIPT_FILE = "script.js";

/**
 * Runs in the sandbox before the script, and gives it `tools` and `console`. Only texts cross to the host.
 * A script that changes what this code relies on confuses only itself, since the host counts and checks on its own.
 */
export const PRELUDE = `(function (toolNames, sendCall, sendLog, sendValue, sendError, sendUncaught) {
  const { parse, stringify } = JSON;
  const withResolvers = Promise.withResolvers.bind(Promise);
  const waiting = [];
  const toolsByError = new WeakMap();

  // JSON would refuse these, or make an empty object of them.
  function toPlain(key, value) {
    if (typeof value === "bigint") return String(value);
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (value instanceof Error) return { ...value, name: value.name, message: value.message };
    if (value instanceof Promise) throw new TypeError("a value holds a Promise: await it first");
    return value;
  }

  function toJson(value) {
    return stringify(value, toPlain) ?? "null";
  }

  function toText(value) {
    if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
    try {
      return toJson(value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  function callTool(name, args = {}) {
    const json = toJson(args);
    const call = withResolvers();
    // Made here, so that its stack has the line of the call.
    call.error = new Error();
    call.name = name;
    waiting.push(call);
    sendCall(name, json);
    return call.promise;
  }

  const tools = Object.create(null);
  for (const name of parse(toolNames)) tools[name] = (args) => callTool(name, args);
  globalThis.tools = Object.freeze(tools);

  const log = (...values) => sendLog(values.map(toText).join(" "));
  globalThis.console = { assert: (holds, ...values) => holds || log("Assertion failed", ...values) };
  for (const name of ["log", "info", "warn", "error", "debug", "trace", "table", "dir", "group"]) console[name] = log;
  for (const name of ["groupEnd", "time", "timeEnd"]) console[name] = () => {};

  function report(send, thrown) {
    if (thrown instanceof Error) send(String(thrown), String(thrown.stack), toolsByError.get(thrown) ?? "");
    else send("The script threw " + toText(thrown), "", "");
  }

  async function start(body) {
    try {
      let value = await body();
      // Serves both (tools) => … and ({ tools }) => …
      if (typeof value === "function") value = await value({ tools, ...tools });
      sendValue(toJson(value));
    } catch (thrown) {
      report(sendError, thrown);
    }
  }

  function answer(number, json, isError) {
    const { resolve, reject, error, name } = waiting[number];
    waiting[number] = undefined;
    if (isError) {
      const text = parse(json);
      error.message = typeof text === "string" ? text : json;
      toolsByError.set(error, name);
      reject(error);
    } else {
      resolve(parse(json));
    }
  }

  return { start, answer, reportUncaught: (thrown) => report(sendUncaught, thrown) };
})`;
