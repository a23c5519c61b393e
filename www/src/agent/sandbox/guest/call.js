// Runs in the sandbox. Calls the tool's code as a module of a copied program would: strict, and with a context.

/** Without `call`, only compiles. */
globalThis.answer = async ({ code, call }) => {
  try {
    const execute = new Function(`"use strict"; return (${code}\n);`)();
    if (typeof execute !== "function") throw new TypeError("it must be one function, such as (args) => 42");
    return call ? { result: await resultOf(execute, call) } : {};
  } catch (thrown) {
    return { error: messageOf(thrown) };
  } finally {
    tools.end();
  }
};

function messageOf(thrown) {
  if (typeof thrown === "string") return thrown;
  return typeof thrown?.message === "string" ? thrown.message : `${JSON.stringify(thrown)} was thrown`;
}

async function resultOf(execute, { args, context }) {
  const reports = [];
  const progress = (data) => void reports.push(tools.progress({ data }));
  const cite = (source) => void reports.push(tools.cite({ source }));

  function label(...scopes) {
    context.scopes.push(...scopes);
    reports.push(tools.label({ scopes }));
  }

  // The signal never fires here, since an abort ends the whole sandbox.
  const returned = await execute(args, { ...context, signal: new AbortSignal(), progress, cite, label });
  const result = returned?.[Symbol.asyncIterator] ? await drain(returned, progress) : returned;
  // A label that was refused must fail the call, or its result would go out unlabelled.
  await Promise.all(reports);
  return result;
}

async function drain(generator, progress) {
  let last;
  for (;;) {
    const { done, value } = await generator.next();
    if (done) return value === undefined ? last : value;
    progress(value);
    last = value;
  }
}
