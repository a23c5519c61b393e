// A binary that is served apart from its JavaScript may be stale. So each names its build, and the glue checks that.

const CUSTOM_SECTION = 0;

/** An empty custom section, to append to the binary. Its name must be ASCII, and under 127 characters. */
export function versionSection(name) {
  return Buffer.from([CUSTOM_SECTION, name.length + 1, name.length, ...Buffer.from(name)]);
}
