// A stand-in for an embedding model, which knows a few meanings. It imports nothing, so it runs in any runtime.

const MEANINGS = [/cat|kitten/gi, /dog|puppy/gi, /money|refund/gi];

/** `texts` holds all that it was asked for, and `calls` the size of each request. */
export function fakeEmbedder(traits = {}) {
  const embedder = {
    id: "fake",
    texts: [],
    calls: [],
    async embed(texts) {
      embedder.texts.push(...texts);
      embedder.calls.push(texts.length);
      return texts.map((text) => [...MEANINGS.map((meaning) => text.match(meaning)?.length ?? 0), 0.1]);
    },
    ...traits,
  };
  return embedder;
}
