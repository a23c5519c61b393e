import { array, int32, string } from "./values.mjs";

const TOKEN_TYPE = { normal: 1, control: 3, userDefined: 4 };

/** The metadata for the tokens of a tokenizer.json. `respell` rewrites each ordinary token. */
export function vocabularyMetadata(tokenizer, respell = (text) => text) {
  const tokens = [];
  for (const [text, id] of Object.entries(tokenizer.model.vocab)) {
    tokens[id] = { text: respell(text), type: TOKEN_TYPE.normal };
  }
  for (const { id, content, special } of tokenizer.added_tokens) {
    tokens[id] = { text: content, type: special ? TOKEN_TYPE.control : TOKEN_TYPE.userDefined };
  }
  return {
    "tokenizer.ggml.tokens": array(tokens.map(({ text }) => string(text))),
    "tokenizer.ggml.token_type": array(tokens.map(({ type }) => int32(type))),
  };
}
