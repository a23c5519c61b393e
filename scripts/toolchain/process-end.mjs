const FATAL_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** Calls `cleanUp` if this process exits or is interrupted. Gives a function that cancels that. */
export function beforeProcessEnds(cleanUp) {
  function onSignal(signal) {
    cleanUp();
    cancel();
    // Listening for a signal turns off its default effect, which is to end the process.
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  }

  function cancel() {
    process.off("exit", cleanUp);
    for (const signal of FATAL_SIGNALS) process.off(signal, onSignal);
  }

  process.on("exit", cleanUp);
  for (const signal of FATAL_SIGNALS) process.on(signal, onSignal);
  return cancel;
}
