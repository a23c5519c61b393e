// Runs one code block of the manual as it stands, against the installed package.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { transform } from "esbuild";
import { bundle } from "../../support/bundle.mjs";
import { openFixture } from "../../support/chromium.mjs";
import { temporaryDirectory } from "../../support/directory.mjs";
import { startWorker } from "../../support/workerd.mjs";
import { ROOT } from "./manual.mjs";

const NODE_MODULES = new URL("../../node_modules/", import.meta.url);
const TSC = fileURLToPath(new URL("node_modules/.bin/tsc", ROOT));
const TSCONFIG = fileURLToPath(new URL("../../types/tsconfig.json", import.meta.url));
const EXPECT_TYPE = fileURLToPath(new URL("../../types/expect-type.js", import.meta.url));

const realFetch = globalThis.fetch;

/** The examples name vendors' addresses, which a test must never reach. */
function loopbackFetch(input, init) {
  const { hostname } = new URL(input.url ?? input);
  assert.equal(hostname, "127.0.0.1", "Give the example a stub `fetch`.");
  return realFetch(input, init);
}

export class Example {
  wasRun = false;
  wasTypeChecked = false;
  /** Where `inNode` ran the block. */
  directory;
  #test;
  #block;

  constructor(t, block) {
    this.#test = t;
    this.#block = block;
  }

  /**
   * Runs the block as a module, in an empty working directory that gets `files`. `given` is what it takes for
   * granted, and is global until the test ends. Gives the top-level variables that `read` names.
   */
  async inNode({ given, read = [], files = {} } = {}) {
    this.directory = await this.#project({ ...files, "example.mjs": await this.#module(read) });
    setGlobals(this.#test, { fetch: loopbackFetch, ...given });
    const workingDirectory = process.cwd();
    process.chdir(this.directory);
    try {
      return { ...(await import(pathToFileURL(join(this.directory, "example.mjs")))) };
    } finally {
      process.chdir(workingDirectory);
    }
  }

  /**
   * Opens a page that loads the fixture `prelude`, and serves the bundled block as /example.js. The test
   * imports that in the page, and gets the variables that `read` names.
   */
  async inChromium({ prelude, read = [], files }) {
    const directory = await this.#project({ "example.mjs": await this.#module(read) });
    const entry = pathToFileURL(join(directory, "example.mjs"));
    const bundled = await bundle(entry, { platform: "browser", target: "es2022" });
    return openFixture(this.#test, prelude, { files: { ...files, "example.js": bundled["main.js"] } });
  }

  /** Opens an HTML block as a page, beside `files`. */
  async asPage({ files }) {
    this.wasRun = true;
    const emptyFixture = pathToFileURL(join(await this.#project({ "empty.mjs": "" }), "empty.mjs"));
    return openFixture(this.#test, emptyFixture, { files: { ...files, "": this.#block.code } });
  }

  /** Serves the block as a Worker, after the fixture `prelude`. The other options are `startWorker`'s. */
  async inWorkerd({ prelude, ...options }) {
    const source = `import ${JSON.stringify(fileURLToPath(prelude))};\n${await this.#module([])}`;
    const directory = await this.#project({ "worker.mjs": source });
    return startWorker(this.#test, pathToFileURL(join(directory, "worker.mjs")), options);
  }

  /** Compiles the block as TypeScript, between `before` and `after`, which may use `expectType`. */
  async checkTypes({ before = "", after = "" } = {}) {
    this.wasTypeChecked = true;
    const source = [
      `import { expectType } from ${JSON.stringify(EXPECT_TYPE)};`,
      before,
      this.#block.code,
      after,
    ];
    const directory = await this.#project({
      "example.mts": source.join("\n"),
      "tsconfig.json": JSON.stringify({
        extends: TSCONFIG,
        compilerOptions: { skipLibCheck: true, declaration: false },
        include: ["example.mts"],
      }),
    });
    const { status, stdout, error } = spawnSync(TSC, ["--project", directory], { encoding: "utf8" });
    assert.equal(status, 0, error ?? stdout);
  }

  async #module(exportedNames) {
    this.wasRun = true;
    const { language, code } = this.#block;
    const javaScript = language === "ts" ? (await transform(code, { loader: "ts" })).code : code;
    return `${javaScript}\nexport { ${exportedNames.join(", ")} };\n`;
  }

  /** A user's project: `files`, with the package and the tests' libraries installed. */
  async #project(files) {
    const directory = await temporaryDirectory(this.#test);
    await symlink(fileURLToPath(NODE_MODULES), join(directory, "node_modules"));
    for (const [name, content] of Object.entries(files)) await writeFile(join(directory, name), content);
    return directory;
  }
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
