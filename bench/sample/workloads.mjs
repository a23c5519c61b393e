// In each run of a workload, the model calls a tool `steps` times and then answers in `deltas` pieces.
// One that names a `scenario` is instead that one of ../scenarios, at its `size`.

const KB = 1000;

export const TURNS_PER_FOLD = 10;

const DEFAULTS = {
  protocol: "openai-compat",
  steps: 0,
  deltas: 10,
  /** Messages of 1 KB that come before the run. */
  history: 0,
  argumentBytes: 60,
  /** One long "string", or many "rows". */
  argumentShape: "string",
  /** Whether the caller reads the arguments as they grow. */
  partials: false,
  /** A reply comes in chunks of this many bytes. 0 is one event to a chunk. */
  chunkBytes: 0,
  /** Runs at once. */
  runs: 1,
  latencyMs: 0,
  /** Whether the import is timed too. Such a workload has one pass and no warm-up. */
  cold: false,
  /** The fields that differ in the one pass that comes before the timed ones. */
  warmUp: {},
  /** A figure is the milliseconds of a pass, times `factor`. */
  unit: { name: "ms", factor: 1 },
};

function stream(protocol) {
  const deltas = 20_000;
  const unit = { name: "µs a delta", factor: 1000 / deltas };
  return { ...DEFAULTS, protocol, deltas, unit, warmUp: { deltas: 2000 } };
}

function loop(history) {
  const steps = 50;
  const unit = { name: "ms a step", factor: 1 / steps };
  return { ...DEFAULTS, steps, history, unit, warmUp: { history: 0 } };
}

function longArguments(argumentBytes, fields) {
  return { ...DEFAULTS, steps: 1, argumentBytes, warmUp: { argumentBytes: 20 * KB }, ...fields };
}

/** The latency keeps all the runs in flight together. */
function concurrent(runs) {
  const warmUp = { steps: 1, deltas: 10, runs: 1, latencyMs: 0 };
  return { ...DEFAULTS, steps: 2, deltas: 20, runs, latencyMs: 100, warmUp };
}

/** Two sizes that both warm up at the larger, so that compilation does not hide how the cost grows. */
function scalingPair(name, make, size) {
  const warmUp = make(10 * size);
  return { [`${name}-1x`]: { ...make(size), warmUp }, [`${name}-10x`]: { ...warmUp, warmUp } };
}

function scenario(name, size, warmUp) {
  return { scenario: name, size, warmUp, unit: DEFAULTS.unit };
}

/**
 * Both sizes warm up by repeating the smaller, until that is as much work as the larger. So the smaller can be
 * measured even in a build that stalls at the larger.
 */
function scenarioPair(name, size, times, fields) {
  const warmUp = { size, times };
  return {
    [`${name}-1x`]: { ...scenario(name, size, warmUp), ...fields },
    [`${name}-${times}x`]: { ...scenario(name, times * size, warmUp), ...fields },
  };
}

const PARTIAL_ROWS = { argumentShape: "rows", partials: true };

export const WORKLOADS = {
  stream: stream("openai-compat"),
  "stream-16k": { ...stream("openai-compat"), chunkBytes: 16_384 },
  "stream-responses": stream("openai-responses"),
  "stream-anthropic": stream("anthropic"),
  "stream-gemini": stream("gemini"),
  loop: loop(0),
  "loop-1k": loop(1000),
  "partial-rows-200k": longArguments(200 * KB, PARTIAL_ROWS),
  concurrent: concurrent(500),
  ...scalingPair("history", loop, 1000),
  ...scalingPair("string", longArguments, 20 * KB),
  ...scalingPair("rows", (bytes) => longArguments(bytes, PARTIAL_ROWS), 20 * KB),
  ...scalingPair("runs", concurrent, 50),
  ...scenarioPair("queue", 1000, 10),
  ...scenarioPair("sub-agents", 100, 10),
  ...scenarioPair("resume", 100, 10),
  ...scenarioPair("parallel", 500, 4),
  ...scenarioPair("map", 1000, 10),
  ...scenarioPair("map-approvals", 1000, 10),
  ...scenarioPair("steps", 1000, 10),
  ...scenarioPair("open", 1000, 10),
  ...scenarioPair("turn", 1000, 10, { unit: { name: "ms a turn", factor: 1 / TURNS_PER_FOLD } }),
  "many-tools": scenario("many-tools", 500, { size: 500, times: 5 }),
  import: { ...DEFAULTS, cold: true, runs: 0 },
  cold: { ...DEFAULTS, cold: true, steps: 1 },
};
