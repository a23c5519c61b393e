// Tools' definitions of the size that a large MCP server's have.

const DEFINITION_BYTES = 3600;
const FIELDS = 20;
const SENTENCE = "It looks records up, and gives those that match. ";

/** Its JSON is 3.6 KB, mostly schema. Each name gives other texts, so that no two definitions can be shared. */
export function largeDefinition(name) {
  const properties = {};
  for (let index = 0; index < FIELDS; index++) {
    const description = `Field ${index} of ${name}. Only records that have this value in that field are given.`;
    properties[`field_${index}`] = { type: "string", description, maxLength: 200 };
  }
  const parameters = { type: "object", properties, required: ["field_0"] };
  const room = DEFINITION_BYTES - JSON.stringify({ name, description: "", parameters }).length;
  return { name, description: "".padEnd(room, SENTENCE), parameters };
}
