export { type TraceOptions, traced } from "./traced.js";
