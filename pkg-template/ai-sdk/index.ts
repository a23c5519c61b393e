export { fromLanguageModel } from "./language-model.js";
