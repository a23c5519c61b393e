export { type TestModel, type TestReply, testModel } from "./test-model.js";
