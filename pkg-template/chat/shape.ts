// Checks on what a client sent, or a converter was given. Each gives the value, or throws `invalid_input` with its path.

import { type Fields, isObject } from "../bridge/encode.js";
import { AgentError } from "../errors.js";

const LONGEST_ID = 256;

export function malformed(path: string, expected: string): AgentError {
  return new AgentError("invalid_input", `${path} must be ${expected}`);
}

export function object(value: unknown, path: string): Fields {
  if (isObject(value)) return value;
  throw malformed(path, "an object");
}

export function objects(value: unknown, path: string): Fields[] {
  if (Array.isArray(value)) return value.map((item, index) => object(item, `${path}[${index}]`));
  throw malformed(path, "an array");
}

export function text(value: unknown, path: string): string {
  if (typeof value === "string") return value;
  throw malformed(path, "a string");
}

export function optionalText(value: unknown, path: string): string | undefined {
  return value == null ? undefined : text(value, path);
}

export function identifier(value: unknown, path: string): string {
  if (typeof value === "string" && value.length > 0 && value.length <= LONGEST_ID) return value;
  throw malformed(path, `a string of 1 to ${LONGEST_ID} characters`);
}

/** With any other scheme, a provider could be made to read what only the server's account may. */
export function fileUrl(value: unknown, path: string): string {
  if (typeof value === "string" && /^(https?:\/\/|data:[^,]*;base64,)/.test(value)) return value;
  throw malformed(path, "an http, https or base64 data URL");
}

/** Only a plain `true` approves. */
export function decision(value: unknown, path: string): { approved: boolean; reason?: string } {
  const { approved, reason } = object(value, path);
  if (typeof approved !== "boolean") throw malformed(`${path}.approved`, "true or false");
  return { approved, reason: optionalText(reason, `${path}.reason`) };
}

export function lastIndexOfRole(messages: Fields[], ...roles: string[]): number {
  return messages.map(({ role }) => roles.includes(role as string)).lastIndexOf(true);
}
