// The bare loop, but it keeps the request's bytes, and so serialises each message once.

import { firstRequest, step } from "./bare-step.mjs";

const CLOSING = "]}";
const MAX_BYTES_PER_UNIT = 3;
const encoder = new TextEncoder();

/** `bodyOf` is given a view that the next step overwrites. */
export function create({ baseURL, execute, maxSteps }, bodyOf = (bytes) => bytes) {
  return async ({ messages, onText }) => {
    let buffer = encoder.encode(JSON.stringify(firstRequest(messages)));
    let length = buffer.length;

    function append(message) {
      const json = `,${JSON.stringify(message)}${CLOSING}`;
      const needed = length + json.length * MAX_BYTES_PER_UNIT;
      if (needed > buffer.length) {
        const larger = new Uint8Array(Math.ceil(needed * 1.5));
        larger.set(buffer);
        buffer = larger;
      }
      const start = length - CLOSING.length;
      length = start + encoder.encodeInto(json, buffer.subarray(start)).written;
    }

    for (let count = 0; count < maxSteps; count++) {
      const added = await step({ baseURL, body: bodyOf(buffer.subarray(0, length)), execute, onText });
      if (added.length === 0) return;
      for (const message of added) append(message);
    }
  };
}
