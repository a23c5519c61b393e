/** The name that `codeTool` gives its tool. */
export const CODE_TOOL = "run_code";

/** A script's source, from the arguments of its call. */
export function codeOf(args: unknown): string | undefined {
  const code = (args as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}
