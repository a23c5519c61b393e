/** The headers in which providers name a request, in the order in which they count. */
export const REQUEST_ID_HEADERS = ["x-request-id", "request-id", "x-amzn-requestid", "apim-request-id"];

/** The names in `headers` are in lower case. */
export function readRequestId(headers: Record<string, string | undefined> | undefined): string | undefined {
  return REQUEST_ID_HEADERS.map((name) => headers?.[name]).find(Boolean);
}
