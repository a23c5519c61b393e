// What a memory must do wherever it is kept. This runs in Node, in a page and in a Worker.
//
// Each check gets `open(name, options)`, which gives a new `Memory` on the same data. The data starts out empty.

import { fakeEmbedder } from "./embedder.mjs";
import { AWKWARD_STRINGS, numbered, same } from "./store-conformance.mjs";

export const idsOf = (found) => found.map(({ id }) => id);

const sortedIds = async (memory, options) => idsOf((await memory.list(options)).documents).sort();

export const MEMORY_CHECKS = {
  async "gives a later opener whole documents, and the best passage of each hit"(open) {
    const text = "# Billing\n\nWe bill monthly.\n\n## Refunds\n\nA refund takes a week.";
    const details = { title: "Help", url: "/help", metadata: { z: 1, a: [true] }, scopes: [] };
    await (await open("a")).add([{ id: "help", text, ...details }]);

    const memory = await open("a");
    const [{ score, ...hit }, ...others] = await memory.search("refunds");
    const { scopes, ...rest } = details;
    same(hit, { id: "help", text: "# Billing\n\n## Refunds\n\nA refund takes a week.", scopes, ...rest });
    same([score > 0, others], [true, []]);
    same(await memory.get("help"), { id: "help", text, scopes, ...rest });
    same(await memory.get("other"), undefined);
    same(await (await open("b")).search("refunds"), []);
  },

  async "replaces, deletes and clears, and one that is open elsewhere sees that"(open) {
    const [writer, reader, other] = [await open("a"), await open("a"), await open("b")];
    await other.add([{ id: "1", text: "apple" }]);
    await writer.add(numbered(3).map((id) => ({ id, text: "apple" })));
    same(idsOf(await reader.search("apple")).sort(), ["0", "1", "2"]);

    await writer.add([{ id: "0", text: "pear" }]);
    await writer.delete(["1", "unknown"]);
    same([idsOf(await reader.search("apple")), idsOf(await reader.search("pear"))], [["2"], ["0"]]);

    await writer.clear();
    same([await sortedIds(reader), await sortedIds(other)], [[], ["1"]]);
  },

  async "finds by meaning, and embeds no passage twice"(open) {
    const embed = fakeEmbedder();
    const pets = (dogs) => ({ id: "pets", text: `# One\nA cat.\n# Two\n${dogs}` });
    await (await open("a", { embed })).add([pets("A dog."), { id: "pay", text: "Your money" }]);

    const memory = await open("a", { embed });
    await memory.add([
      { ...pets("Two dogs."), metadata: { new: true } },
      { id: "pay", text: "Your money" },
    ]);
    same(embed.texts, ["# One\n\nA cat.", "# Two\n\nA dog.", "Your money", "# Two\n\nTwo dogs."]);

    const [best] = await memory.search("kitten");
    same([best.id, best.text], ["pets", "# One\n\nA cat."]);
    same(idsOf(await memory.search("refund", { mode: "vectors", minSimilarity: 0.5 })), ["pay"]);
    same(await memory.search("kitten", { mode: "words" }), []);
  },

  async "embeds what lacks vectors, and undoes nothing that another writer does meanwhile"(open) {
    const other = await open("a");
    await other.add(["deleted", "kept", "replaced"].map((id) => ({ id, text: "A cat" })));
    await other.add([{ id: "private", text: "A cat", scopes: ["pii"] }]);
    async function embed(texts) {
      await other.delete("deleted");
      await other.add([{ id: "replaced", text: "A dog" }]);
      return fakeEmbedder().embed(texts);
    }
    const memory = await open("a", { embed: { id: "fake", embed } });
    same((await memory.unembedded()).sort(), ["deleted", "kept", "replaced"]);

    await memory.embedMissing();
    same([await memory.unembedded(), (await memory.get("replaced")).text], [["replaced"], "A dog"]);
    same(await sortedIds(memory), ["kept", "private", "replaced"]);
  },

  async "scores the caller's own vectors by their cosine"(open) {
    // This length fills two blocks of the SIMD loop, and leaves a rest.
    const vectorOf = (seed) => numbered(69).map((_, index) => Math.sin(seed * (index + 1)));
    const dot = (first, second) => first.reduce((sum, value, index) => sum + value * second[index], 0);
    const cosine = (first, second) => dot(first, second) / Math.sqrt(dot(first, first) * dot(second, second));
    await (await open("a")).add(
      [1, 2, 3].map((seed) => ({ id: `${seed}`, text: "", vector: vectorOf(seed) })),
    );

    const hits = await (await open("a")).search("", { vector: vectorOf(2.03) });
    same([hits.length, hits[0].id], [3, "2"]);
    for (const { id, score } of hits)
      same(Math.abs(score - cosine(vectorOf(2.03), vectorOf(id))) < 0.01, true);
  },

  async "finds a labelled document only for a reader of all its labels"(open) {
    const memory = await open("a");
    const scopesById = { plain: [], pii: ["pii"], both: ["pii", "hr"] };
    await memory.add(
      Object.entries(scopesById).map(([id, scopes]) => ({ id, text: "fox", scopes, vector: [1] })),
    );
    for (const query of [{ mode: "words" }, { mode: "vectors", vector: [1] }]) {
      const found = async (options) => idsOf(await memory.search("fox", { ...query, ...options })).sort();
      same(await found({}), ["plain"]);
      same(await found({ readScopes: ["hr"], scope: "pii" }), ["plain"]);
      same(await found({ readScopes: ["pii"] }), ["pii", "plain"]);
      same(await found({ readScopes: ["hr", "pii"] }), ["both", "pii", "plain"]);
    }
  },

  async "filters by metadata before it applies the limit"(open) {
    const memory = await open("a");
    await memory.add([
      { id: "a", text: "fox fox", metadata: { team: "x", level: 1 } },
      { id: "b", text: "fox hen", metadata: { team: "y", level: "1", tags: ["new", "old"] } },
      { id: "c", text: "fox hen owl", metadata: { team: null } },
      { id: "d", text: "fox hen owl elk" },
    ]);
    const cases = [
      [{ team: "y" }, ["b"]],
      [{ team: ["x", "y"], level: 1 }, ["a"]],
      [{ tags: "old" }, ["b"]],
      [{ team: null }, ["c"]],
      [{ team: [] }, []],
    ];
    for (const [where, ids] of cases) {
      same(idsOf(await memory.search("fox", { where, limit: 1 })), ids);
      same(await sortedIds(memory, { where }), ids);
    }
  },

  async "lists in pages, even if the last document of a page is deleted"(open) {
    const memory = await open("a");
    await memory.add(numbered(6).map((id) => ({ id, text: "fox", scopes: ["pii"] })));
    const first = await memory.list({ limit: 3 });
    await memory.delete(first.documents[2].id);
    const second = await memory.list({ limit: 3, cursor: first.cursor });
    same(idsOf([...first.documents, ...second.documents]).sort(), numbered(6));
    same(second.cursor, undefined);
  },

  async "drops a document once it has expired"(open) {
    const memory = await open("a");
    const expiresAt = Date.now() + 100;
    await memory.add([
      { id: "soon", text: "fox", expiresAt },
      { id: "later", text: "fox", expiresAt: new Date(expiresAt + 3_600_000) },
    ]);
    while (Date.now() < expiresAt) await new Promise((resolve) => setTimeout(resolve, 20));
    same(idsOf(await memory.search("fox")), ["later"]);
    same([await memory.get("soon"), await sortedIds(memory)], [undefined, ["later"]]);
  },

  async "says why a passage ranked"(open) {
    const memory = await open("a", { embed: fakeEmbedder() });
    await memory.add([
      { id: "a", text: "The cat chases lasers" },
      { id: "b", text: "The cat sleeps" },
    ]);
    const [{ score, explanation }] = await memory.search("Cats and a laser", {
      explain: true,
      mode: "words",
    });
    const [first, second] = explanation.words;
    same([first.word, second.word, explanation.similarity], ["laser", "cats", undefined]);
    same(Math.abs(first.score + second.score - score) < 1e-4, true);
    const [byBoth] = await memory.search("kitten", { explain: true });
    same([byBoth.explanation.words, byBoth.explanation.similarity > 0.99], [[], true]);
  },

  async "loses nothing of writers that race"(open) {
    async function write(writer) {
      const memory = await open("a");
      for (const number of numbered(8)) await memory.add([{ id: writer + number, text: "fox" }]);
      await memory.delete([`${writer}0`]);
    }
    await Promise.all(["a", "b", "c"].map(write));
    const expected = ["a", "b", "c"].flatMap((writer) =>
      numbered(8)
        .slice(1)
        .map((number) => writer + number),
    );
    same(await sortedIds(await open("a")), expected);
  },

  async "takes any text as a name, an id, a label and a value"(open) {
    const strings = AWKWARD_STRINGS.filter((text) => text.trim() === text && text !== "");
    const memory = await open(`a\0"\ud800`);
    await memory.add(strings.map((id) => ({ id, text: `${id} fox`, metadata: { [id]: id }, scopes: [id] })));
    const reopened = await open(`a\0"\ud800`);
    for (const id of strings) {
      const hits = await reopened.search("fox", { where: { [id]: id }, readScopes: [id] });
      same([idsOf(hits), (await reopened.get(id)).text], [[id], `${id} fox`]);
    }
    same(await sortedIds(await open(`a\0"\ud801`)), []);
  },
};
