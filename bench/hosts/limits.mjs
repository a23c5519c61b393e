/** Turns a hang into a failure. No sample comes near it. */
export const SAMPLE_TIMEOUT_MS = 120_000;
