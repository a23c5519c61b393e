// What every store must do. This runs in Node, in a page and in a Worker, so it imports nothing.
//
// Each check gets `open`, which gives a store on the same data at each call. The data starts out empty.

export const AWKWARD_STRINGS = [
  ...["", " ", ".", "..", "../x", "/x", "a/b", "a\\b", "CON", "-x", "__proto__", "0", "'", '"'],
  ...["name", "Name", "NAME", "\u00e9", "e\u0301", "a\0b", "a\0c", "line\nbreak\r\n\u2028", "\ufeffx"],
  ...["\ud800", "\ud801", "\udc00", "\ufffd", "🌍", "x".repeat(20_000), `${"x".repeat(20_000)}y`],
];

export function same(actual, expected) {
  const [got, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (got !== wanted) throw new Error(`Expected ${wanted?.slice(0, 300)} but got ${got?.slice(0, 300)}`);
}

export const numbered = (count) => Array.from({ length: count }, (_, index) => String(index));

export const CONFORMANCE = {
  async "has no records and no ids at first"(open) {
    same(await open().load("a"), []);
    same(await open().list(), []);
  },

  async "gives back what was appended, in order, to a later opener"(open) {
    const store = open();
    const records = numbered(14);
    same(await store.append("a", 0, records.slice(0, 2)), true);
    for (let at = 2; at < records.length; at++) same(await store.append("a", at, [records[at]]), true);
    same(await open().load("a"), records);
  },

  async "refuses every position but the log's length"(open) {
    const store = open();
    await store.append("a", 0, ["0", "1", "2"]);
    await store.append("a", 3, ["3", "4"]);
    for (const position of [0, 1, 2, 3, 4, 6, 2 ** 40, -1, 4.5, Number.NaN]) {
      same(await store.append("a", position, ["wrong"]), false);
    }
    same(await store.append("b", 1, ["wrong"]), false);
    same(await store.load("a"), numbered(5));
    same(await store.list(), ["a"]);
  },

  async "checks the position of an empty append, and makes no log for it"(open) {
    const store = open();
    same(await store.append("a", 0, []), true);
    same(await store.list(), []);
    same(await store.append("a", 0, ["x"]), true);
    same(await store.append("a", 0, []), false);
    same(await store.append("a", 1, []), true);
    same(await store.load("a"), ["x"]);
  },

  async "lets exactly one of several appends at a position through, whole"(open) {
    const expected = [];
    for (let round = 0; round < 3; round++) {
      const batches = numbered(6).map((writer) => Array(Number(writer) + 1).fill(writer));
      const outcomes = await Promise.all(batches.map((batch) => open().append("a", expected.length, batch)));
      same(outcomes.filter(Boolean).length, 1);
      expected.push(...batches[outcomes.indexOf(true)]);
    }
    same(await open().load("a"), expected);
  },

  async "shares no array with its caller"(open) {
    const store = open();
    const records = ["x"];
    await store.append("a", 0, records);
    records.push("y");
    (await store.load("a")).push("z");
    same(await store.load("a"), ["x"]);
  },

  async "keeps any string as a record"(open) {
    await open().append("a", 0, AWKWARD_STRINGS);
    same(await open().load("a"), AWKWARD_STRINGS);
  },

  async "keeps any two ids apart, and lists them as given"(open) {
    const store = open();
    for (const id of AWKWARD_STRINGS) same(await store.append(id, 0, [id]), true);
    for (const id of AWKWARD_STRINGS) same(await store.load(id), [id]);
    same((await store.list()).sort(), [...AWKWARD_STRINGS].sort());
  },

  async "keeps records of over 5 MB, wherever their surrogate pairs fall"(open) {
    const globes = "🌍".repeat(1_400_000);
    const records = [globes, `x${globes}`, "世".repeat(1_800_000), "after"];
    same(await open().append("a", 0, records), true);
    same(await open().load("a"), records);
  },

  async "keeps thousands of records from one append"(open) {
    await open().append("a", 0, numbered(3000));
    same(await open().append("a", 3000, ["3000"]), true);
    same(await open().load("a"), numbered(3001));
  },

  async "deletes one log, whose id then starts anew"(open) {
    const store = open();
    await store.append("a", 0, ["old", "old"]);
    await store.append("ab", 0, ["kept"]);
    await open().delete("a");
    await store.delete("unknown");
    same(await store.list(), ["ab"]);
    same(await store.append("a", 2, ["stale"]), false);
    same(await store.append("a", 0, ["new"]), true);
    same(await store.load("a"), ["new"]);
    same(await store.load("ab"), ["kept"]);
  },

  async "refuses a lock that is held, and gives it right after its release"(open) {
    for (let round = 0; round < 20; round++) {
      const release = await open().lock("a");
      same(typeof release, "function");
      same(await open().lock("a"), undefined);
      await release();
    }
  },

  async "gives a lock to exactly one of several that ask at once"(open) {
    const outcomes = await Promise.all(numbered(8).map(() => open().lock("a")));
    const releases = outcomes.filter(Boolean);
    same(releases.length, 1);
    await releases[0]();
  },

  async "locks each id by itself"(open) {
    const store = open();
    const releases = await Promise.all(AWKWARD_STRINGS.map((id) => store.lock(id)));
    same(releases.indexOf(undefined), -1);
    for (const release of releases) await release();
  },

  async "keeps a lock through a delete, and through an earlier holder's second release"(open) {
    const store = open();
    const releaseFirst = await store.lock("a");
    await releaseFirst();
    const releaseSecond = await store.lock("a");
    await releaseFirst();
    same(await open().append("a", 0, ["x"]), true);
    await store.delete("a");
    same(await store.lock("a"), undefined);
    await releaseSecond();
  },
};
