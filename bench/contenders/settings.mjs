// What every contender tells the model.

export const MODEL = "mock-model";
export const API_KEY = "mock";
export const SYSTEM = "Be brief.";

const row = objectOf({ id: { type: "number" }, name: { type: "string" } });

export const WORK = {
  name: "work",
  description: "Does work.",
  parameters: objectOf({ text: { type: "string" }, rows: { type: "array", items: row } }),
};

function objectOf(properties) {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}
