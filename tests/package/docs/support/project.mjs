import { mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { temporaryDirectory } from "../../support/directory.mjs";

const NODE_MODULES = fileURLToPath(new URL("../../node_modules/", import.meta.url));

/** A user's project with `files`, in which the package and the tests' libraries are installed. Returns its path. */
export async function createProject(t, files) {
  const directory = await temporaryDirectory(t);
  await symlink(NODE_MODULES, join(directory, "node_modules"));
  for (const [name, content] of Object.entries({ "package.json": '{ "type": "module" }', ...files })) {
    const path = join(directory, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  }
  return directory;
}
