// Reads how long a provider asked to be left alone, from the places where the built-in protocols look.

/** In milliseconds. `details` are those of Google's error body. */
export function readRetryAfter(headers: Record<string, string>, details?: unknown): number | undefined {
  const retryAfter = headers["retry-after"] ?? "";
  const retryInfo = Array.isArray(details) ? details.find((detail) => detail?.retryDelay) : undefined;
  const delays = [
    // Azure sends a `retry-after-ms` of 0 beside a `retry-after` of 1.
    Number(headers["retry-after-ms"]) || Number.NaN,
    /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now(),
    Number.parseFloat(retryInfo?.retryDelay) * 1000,
  ];
  return delays.map(Math.ceil).find((delay) => Number.isSafeInteger(delay) && delay >= 0);
}
