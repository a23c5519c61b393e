// Writes the agent that the settings describe as a program for Node.

import { devDependencies } from "../../package.json";
import { PLACEHOLDER, placeholdersIn } from "../state/base-url";
import { MEMORY_NAME } from "../state/memory/open";
import {
  configOf,
  embeddingModelOf,
  type ModelSetting,
  modelsInUse,
  type Settings,
  type ToolSetting,
  usesMemory,
} from "../state/settings";
import { routingOptions, runOptions, toolOptions } from "./build";
import { SUB_AGENT } from "./sample-tools";
import { asExpression } from "./sandbox/run-tool";
import { variablePrefix } from "./variables";

/** What the program reads the page's files and notes from. */
export const MEMORY_FILE = "memory.json";

const SANDBOX_PACKAGE = `quickjs-wasi@${devDependencies["quickjs-wasi"]}`;

const MAIN = `let run = agent.run(process.argv[2] ?? question);
for (;;) {
  for await (const event of run) {
    if (event.type === "text_delta") process.stdout.write(event.content);
    if (event.type === "tool_result") console.log(\`\\n[\${event.name}]\`, event.result);
  }
  const { status, pending, context } = await run.result;
  if (status !== "paused") break;

  const decisions = {};
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  for (const { id, name, args } of pending) {
    const answer = await terminal.question(\`\\nRun \${name} \${JSON.stringify(args)}? (y/n) \`);
    decisions[id] = answer.trim().toLowerCase().startsWith("y");
  }
  terminal.close();
  run = agent.resume(context, { decisions });
}
console.log();
`;

const STAND_IN = `// The playground's script does not come along: register a real model in the place of this one.
const standIn = { chat: async () => ({ content: "This is a scripted stand-in. Register a real model." }) };`;

export function asCode(settings: Settings, question: string): string {
  const { recalls, readScopes } = settings.memory;
  const hooks = recalls ? `  hooks: [recall(memory, { readScopes: ${literal(readScopes)} })],\n` : "";
  const agentOptions = fields(runOptions(settings)) + hooks;
  const offered = settings.isCodeMode ? "tools: [codeTool({ tools })]" : "tools";
  const sections = [
    imports(settings),
    modelsAsCode(settings),
    `const routing = {\n  models,\n${fields(routingOptions(settings))}};`,
    toolsAsCode(settings),
    settings.hasSubAgent && subAgent(),
    usesMemory(settings) && openedMemory(settings),
    settings.memory.tools.length > 0 && toolsOfMemory(settings),
    `const agent = new Agent({\n  ...routing,\n  ${offered},\n${agentOptions}});\nconst question = ${literal(question)};`,
    MAIN,
  ];
  return sections.filter(Boolean).join("\n\n");
}

/** Declares `models`, a registry that holds them. */
export function modelsAsCode(settings: Settings, models = modelsInUse(settings)): string {
  const registrations = models.map((model) => registration(model, settings));
  const registry = ["const models = new ModelRegistry();", ...registrations].join("\n");
  return models.some(({ isScripted }) => isScripted) ? `${STAND_IN}\n\n${registry}` : registry;
}

/** Declares `tools`, a list of the user's own tools that are on. */
export function toolsAsCode({ tools, timeouts }: Settings): string {
  const definitions = tools.filter(({ isOn }) => isOn).map((tool) => definition(tool, timeouts.toolMs));
  return ["const tools = [];", ...definitions].join("\n\n");
}

function imports(settings: Settings): string {
  const { recalls, tools } = settings.memory;
  const hasMemory = usesMemory(settings);
  const fromMemory = ["Memory", tools.length > 0 && "memoryTools", recalls && "recall"].filter(Boolean);
  const packages = settings.isCodeMode ? `agentfold and ${SANDBOX_PACKAGE}` : "agentfold";
  const lines = [
    `// Save as agent.mjs, install ${packages}, and run: node agent.mjs`,
    hasMemory && 'import { existsSync, readFileSync } from "node:fs";',
    'import { createInterface } from "node:readline/promises";',
    'import { Agent, ModelRegistry, tool } from "agentfold";',
    settings.isCodeMode && 'import { codeTool } from "agentfold/code";',
    hasMemory && `import { ${fromMemory.join(", ")} } from "agentfold/memory";`,
    hasMemory && 'import { fileStore } from "agentfold/stores/file";',
  ];
  return lines.filter(Boolean).join("\n");
}

function registration(model: ModelSetting, settings: Settings): string {
  const { id, allowScopes, isScripted } = model;
  if (isScripted)
    return `models.registerAdapter(${literal(id)}, standIn, { allowScopes: ${literal(allowScopes)} });`;
  return `models.register(${modelConfig(model, settings)});`;
}

function modelConfig(model: ModelSetting, { models }: Settings): string {
  const { baseURL, ...config } = configOf(model);
  const variables = `process.env.${variablePrefix(model, models)}`;
  const absolute = baseURL.startsWith("/") ? location.origin + baseURL : baseURL;
  return `{
${fields(config)}  baseURL: ${urlExpression(absolute, variables)},
  apiKey: ${variables}_API_KEY,
}`;
}

/** Reads each hidden part from the environment. */
function urlExpression(url: string, variables: string): string {
  if (placeholdersIn(url).length === 0) return literal(url);
  const escaped = url.replace(/[`$\\]/g, "\\$&");
  return `\`${escaped.replace(PLACEHOLDER, (name) => `\${${variables}_${name} ?? ""}`)}\``;
}

function openedMemory(settings: Settings): string {
  const model = embeddingModelOf(settings);
  const embed = model ? `const embed = ${modelConfig(model, settings)};\n` : "";
  const options = model ? ", { embed }" : "";
  return `${embed}const memory = await Memory.open(fileStore("store"), ${literal(MEMORY_NAME)}${options});
// The playground's files and notes, if you downloaded them. After one run they are in the store, and the file can go.
const downloaded = new URL(${literal(MEMORY_FILE)}, import.meta.url);
if (existsSync(downloaded)) await memory.add(JSON.parse(readFileSync(downloaded, "utf8")));`;
}

function toolsOfMemory({ memory: { tools, readScopes } }: Settings): string {
  return `const allMemoryTools = memoryTools(memory, { write: true, readScopes: ${literal(readScopes)} });
tools.push(...allMemoryTools.filter(({ name }) => ${literal(tools)}.includes(name)));`;
}

function definition(tool: ToolSetting, timeoutMs: number): string {
  const expression = asExpression(tool.code);
  // A comment on the code's last line would swallow the comma.
  const comma = /\/\/.*$/.test(expression) ? "" : ",";
  return `tools.push(tool({\n${fields({ ...toolOptions(tool), timeoutMs })}  execute: ${expression}${comma}\n}));`;
}

function subAgent(): string {
  const { name, description, system, tools } = SUB_AGENT;
  return `const ${name} = new Agent({
  ...routing,
  system: ${literal(system)},
  tools: tools.filter(({ name }) => ${literal(tools)}.includes(name)),
});
tools.push(${name}.asTool({ name: ${literal(name)}, description: ${literal(description)} }));`;
}

function fields(object: object): string {
  const given = Object.entries(object).filter(([, value]) => value !== undefined);
  return given.map(([key, value]) => `  ${key}: ${literal(value)},\n`).join("");
}

function literal(value: unknown): string {
  return JSON.stringify(value);
}
