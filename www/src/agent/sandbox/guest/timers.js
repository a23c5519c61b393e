// Runs in the sandbox. Timers, and the signals that code builds its own time-outs from.

const liveTimers = new Set();
let timerCount = 0;

globalThis.setTimeout = (callback, ms, ...args) => {
  const timer = ++timerCount;
  liveTimers.add(timer);
  const fire = () => liveTimers.delete(timer) && callback(...args);
  // It rejects only once the tool has ended.
  tools.sleep({ ms: Number(ms) || 0 }).then(fire, () => {});
  return timer;
};

globalThis.clearTimeout = (timer) => void liveTimers.delete(timer);

const abortListeners = new WeakMap();

globalThis.AbortSignal = class {
  aborted = false;
  reason;

  constructor() {
    abortListeners.set(this, new Set());
  }

  static timeout(ms) {
    const controller = new AbortController();
    setTimeout(() => controller.abort(new DOMException("The operation timed out.", "TimeoutError")), ms);
    return controller.signal;
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  addEventListener(_type, listener) {
    abortListeners.get(this).add(listener);
  }

  removeEventListener(_type, listener) {
    abortListeners.get(this).delete(listener);
  }
};

globalThis.AbortController = class {
  signal = new AbortSignal();

  abort(reason = new DOMException("The operation was aborted.", "AbortError")) {
    if (this.signal.aborted) return;
    Object.assign(this.signal, { aborted: true, reason });
    for (const listener of abortListeners.get(this.signal)) listener();
  }
};
