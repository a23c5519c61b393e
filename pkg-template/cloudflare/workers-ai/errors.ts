// The binding throws "3040: Capacity temporarily exceeded". This makes the HTTP response of it again.

/** From Cloudflare's list of errors. The core chooses an error's code, and whether to retry, by the status. */
const CODES_BY_STATUS: [status: number, codes: number[]][] = [
  [400, [3003, 3039, 5004, 5006, 5007]],
  [403, [3023, 3041, 5016, 5018]],
  [404, [3042]],
  [405, [5005, 5019]],
  [408, [3007, 3008]],
  [413, [3006, 5021]],
  [429, [3036, 3040]],
];
/** The free allowance of the day is used up, which waiting a moment does not mend. */
const NO_ALLOWANCE = 3036;

/** `lastStatus` may be that of an overlapping call, so it counts only for an unknown code. Rethrows a network error. */
export function toErrorResponse(
  error: unknown,
  lastStatus: number | null | undefined,
  headers: Record<string, string>,
): Response {
  const { name, message } = Object(error);
  const code = Number(/^(\d{4}): /.exec(message)?.[1]);
  if (!code && name !== "InferenceUpstreamError") throw error;
  const known = CODES_BY_STATUS.find(([, codes]) => codes.includes(code))?.[0];
  const status = known ?? (lastStatus && lastStatus >= 400 ? lastStatus : 500);
  const type = code === NO_ALLOWANCE ? "insufficient_quota" : undefined;
  return Response.json({ error: { message, type } }, { status, headers });
}
