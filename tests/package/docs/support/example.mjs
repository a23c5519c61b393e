// Runs one code block of the manual as it stands, against the installed package.

import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { format } from "node:util";
import { transform } from "esbuild";
import { createServer } from "vite";
import { bundle } from "../../support/bundle.mjs";
import { openFixture, openPage } from "../../support/chromium.mjs";
import { stubProvider } from "../../support/provider.mjs";
import { startWorker } from "../../support/workerd.mjs";
import { API_KEY } from "./given.mjs";
import { createProject } from "./project.mjs";

const WORKING_DIRECTORY = process.cwd();
const KEY_VARIABLES = ["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY"];
const TSCONFIG = JSON.stringify({ compilerOptions: { jsx: "react-jsx" } });
/** The test runner reports on the real stdout. */
const TO_TERMINAL = { "console.log": "terminal.log", "process.stdout.write": "terminal.write" };

export class Example {
  wasRun = false;
  #test;
  #block;

  constructor(t, block) {
    this.#test = t;
    this.#block = block;
  }

  /** A file that the page has named before this block. */
  earlier(fileName) {
    const { project } = this.#block;
    return new Example(this.#test, { fileName, code: project[fileName], project });
  }

  /**
   * Runs the block as a module, in a working directory that has `files`. Its `fetch` is a stub that plays `replies`,
   * so no vendor is ever reached. `globals` are set until the test ends.
   *
   * Returns the block's exports and the top-level variables that `read` names. They come with the text that it
   * `printed`, its `requests` and its `directory`.
   */
  async inNode({ replies = [], files, globals, read = [] } = {}) {
    const source = `${this.#block.code}\nexport { ${read.join(", ")} };`;
    const { code } = await transform(source, { loader: "ts", define: TO_TERMINAL });
    const directory = await this.#createProject({ ...files, "example.mjs": code });

    const { fetch, requests } = stubProvider(replies);
    const terminal = recordingTerminal();
    setGlobals(this.#test, { fetch, terminal, ...globals });
    enterProject(this.#test, directory);
    const variables = await import(pathToFileURL(join(directory, "example.mjs")));
    return { ...variables, printed: terminal.text, requests, directory };
  }

  /**
   * Opens a page on a site that has the bundled block as /example.js, for the test to import. `main` is the page's
   * own script, which may import the block by its file name. The other options are `openFixture`'s.
   */
  async inChromium({ main = "", files, ...options } = {}) {
    const directory = await this.#createProject({ "main.js": main, "tsconfig.json": TSCONFIG });
    const bundling = { platform: "browser", target: "es2022" };
    const bundled = await bundle(pathToFileURL(join(directory, this.#block.fileName)), bundling);
    const site = { ...files, "example.js": bundled["main.js"] };
    return openFixture(this.#test, pathToFileURL(join(directory, "main.js")), { ...options, files: site });
  }

  /** Opens an HTML block as a page, beside `files`. */
  async asPage({ files }) {
    const directory = await this.#createProject({ "empty.mjs": "" });
    const site = { ...files, "": this.#block.code };
    return openFixture(this.#test, pathToFileURL(join(directory, "empty.mjs")), { files: site });
  }

  /** Serves the page's files so far with Vite's development server, and opens them. */
  async inVite() {
    const root = await this.#createProject();
    const options = { root, cacheDir: join(root, ".vite"), logLevel: "warn" };
    const server = await createServer({ ...options, server: { host: "127.0.0.1", port: 0, watch: null } });
    await server.listen();
    this.#test.after(() => server.close());
    return openPage(this.#test, server.resolvedUrls.local[0]);
  }

  /**
   * Serves the block as a Worker, after the fixture `prelude`. `main` stands in for a block that is no Worker, and may
   * import it by its file name. The other options are `startWorker`'s.
   */
  async inWorkerd({ prelude, main = this.#block.code, ...options }) {
    const source = `import ${JSON.stringify(fileURLToPath(prelude))};\n${main}`;
    const directory = await this.#createProject({ "entry.ts": source });
    return startWorker(this.#test, pathToFileURL(join(directory, "entry.ts")), options);
  }

  #createProject(files) {
    this.wasRun = true;
    return createProject(this.#test, { ...this.#block.project, ...files });
  }
}

function recordingTerminal() {
  const terminal = {
    text: "",
    write(text) {
      terminal.text += text;
    },
    log: (...values) => terminal.write(`${format(...values)}\n`),
  };
  return terminal;
}

/** Gives the process a user's working directory and keys, until the test ends. */
function enterProject(t, directory) {
  process.chdir(directory);
  for (const name of KEY_VARIABLES) process.env[name] = API_KEY;
  t.after(() => {
    process.chdir(WORKING_DIRECTORY);
    for (const name of KEY_VARIABLES) delete process.env[name];
  });
}

function setGlobals(t, values) {
  for (const [name, value] of Object.entries(values)) {
    const original = Object.getOwnPropertyDescriptor(globalThis, name);
    Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
    t.after(() => {
      if (original) Object.defineProperty(globalThis, name, original);
      else delete globalThis[name];
    });
  }
}
