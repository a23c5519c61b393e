/** A hidden tab has no frames. This is longer than a slow frame, so that a visible tab still goes by its frames. */
const HIDDEN_TAB_MS = 250;
const FRAME_MS = 16;

/** Calls `draw` at the next frame, once, however often it is asked to. */
export class Frames {
  readonly #draw: () => void;
  #next: Promise<void> | undefined;

  constructor(draw: () => void) {
    this.#draw = draw;
  }

  /** Resolves once `draw` has been called. */
  request(): Promise<void> {
    this.#next ??= new Promise((resolve) => {
      atNextFrame(() => {
        this.#next = undefined;
        resolve();
        this.#draw();
      });
    });
    return this.#next;
  }
}

function atNextFrame(callback: () => void): void {
  if (typeof requestAnimationFrame !== "function") {
    setTimeout(callback, FRAME_MS);
    return;
  }
  let isDue = true;
  function callOnce(): void {
    clearTimeout(timer);
    if (!isDue) return;
    isDue = false;
    callback();
  }
  const timer = setTimeout(callOnce, HIDDEN_TAB_MS);
  requestAnimationFrame(callOnce);
}
