/** A reporter for node:test. It writes a line of JSON, `{ test, reason }`, for each test that is skipped or to do. */
export default async function* reportSkips(events) {
  for await (const { type, data } of events) {
    if (type !== "test:pass" && type !== "test:fail") continue;
    const reason = reasonOf(data);
    if (reason) yield `${JSON.stringify({ test: data.name, reason })}\n`;
  }
}

function reasonOf({ skip, todo }) {
  if (skip) return skip === true ? "no reason given" : skip;
  if (todo) return todo === true ? "to do" : `to do: ${todo}`;
  return undefined;
}
