// The interpreter's binary has the same form as the core's.

export * from "../binary.js";
