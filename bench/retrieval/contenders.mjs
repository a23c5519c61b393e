// Each library behind one interface. `build(documents)` gives `{ byWords, byVector, byBoth, save }`, as far as the library
// has them, and each search gives ten ids. A document is `{ id, text, vector? }`.

import { create, insertMultiple, load, save, search } from "@orama/orama";
import { stemmer } from "@orama/stemmers/english";
import { stopwords } from "@orama/stopwords/english";
import { Memory } from "agentfold/memory";
import { memoryStore } from "agentfold/stores";
import MiniSearch from "minisearch";
import { DIMENSIONS } from "./model.mjs";

const LIMIT = 10;

const idsOf = (hits) => hits.map(({ id }) => id);

export const agentfold = {
  async build(documents, { store = memoryStore(), embed } = {}) {
    const memory = await Memory.open(store, "bench", { embed });
    await memory.add(documents);
    return { ...searchesOf(memory), save: () => store };
  },
  restore: async (store) => searchesOf(await Memory.open(store, "bench")),
};

function searchesOf(memory) {
  return {
    byWords: async (text) => idsOf(await memory.search(text, { mode: "words" })),
    byVector: async (vector) => idsOf(await memory.search("", { vector })),
    byBoth: async (text, vector) => idsOf(await memory.search(text, { vector })),
  };
}

export const orama = {
  async build(documents) {
    const database = newOrama();
    const rows = documents.map(({ vector, ...row }) =>
      vector ? { ...row, vector: Array.from(vector) } : row,
    );
    await insertMultiple(database, rows);
    return { ...oramaSearchesOf(database), save: () => JSON.stringify(save(database)) };
  },
  /** As its persistence plugin does with the format "json". */
  restore(json) {
    const database = newOrama();
    load(database, JSON.parse(json));
    return oramaSearchesOf(database);
  },
};

function newOrama() {
  return create({
    schema: { text: "string", vector: `vector[${DIMENSIONS}]` },
    components: { tokenizer: { stemming: true, stemmer, stopWords: stopwords } },
  });
}

function oramaSearchesOf(database) {
  const find = async (query) => idsOf((await search(database, { ...query, limit: LIMIT })).hits);
  // Its default of 0.8 would leave most of the top ten out.
  const near = (value, similarity) => ({ vector: { value, property: "vector" }, similarity });
  return {
    byWords: (term) => find({ term }),
    byVector: (vector, floor = 0) => find({ mode: "vector", ...near(vector, floor) }),
    byBoth: (term, vector) => find({ mode: "hybrid", term, ...near(vector, 0) }),
  };
}

export const miniSearch = {
  build(documents) {
    const index = new MiniSearch({ fields: ["text"] });
    index.addAll(documents);
    return { byWords: (text) => idsOf(index.search(text).slice(0, LIMIT)) };
  },
};
