// Owns a context's memory in the core.

import { AgentError } from "../errors.js";
import { type Core, core, enter, isAlive } from "./core.js";

type CoreContext = InstanceType<Core["CoreContext"]>;

/**
 * Wasm memory is freed by a finalizer, which a busy runtime can put off for long and an old workerd lacks.
 * So the context of a one-off run is parked: moved to JavaScript's heap until somebody looks at it.
 */
export class HeldContext {
  #live: { instance: Core; context: CoreContext } | undefined;
  #parked: Uint8Array | undefined;
  #disposed = false;
  /** How often the context was used. Once means by a run alone. */
  #uses = 0;

  get isDisposed(): boolean {
    return this.#disposed;
  }

  use<T>(action: (context: CoreContext, instance: Core) => T): T {
    if (this.#disposed) throw new AgentError("invalid_input", "this context was disposed");
    this.#live ??= this.#load();
    this.#uses++;
    const { instance, context } = this.#live;
    return enter(instance, () => action(context, instance));
  }

  /** As `use`, for what an excerpt of a stored conversation cannot do. */
  withWhole<T>(action: (context: CoreContext) => T): T {
    return this.use((context) => {
      context.ensureWhole();
      return action(context);
    });
  }

  /** As `use`, for a look that does not keep the context from being parked. `undefined` if it is not in the core. */
  peek<T>(action: (context: CoreContext) => T): T | undefined {
    const live = this.#live;
    return live && isAlive(live.instance) ? enter(live.instance, () => action(live.context)) : undefined;
  }

  static fromJson(json: Uint8Array): HeldContext {
    const held = new HeldContext();
    held.#parked = json;
    // Loads it now, so that damage is reported by the call that brought it.
    held.use(() => {});
    return held;
  }

  /** It is never parked: a fork would copy all that it shares, and an excerpt cannot be written out. */
  static holding(context: CoreContext, instance: Core): HeldContext {
    const held = new HeldContext();
    held.#live = { instance, context };
    held.#uses = 1;
    return held;
  }

  fork(): HeldContext {
    return this.use((context, instance) => HeldContext.holding(context.fork(), instance));
  }

  parkIfUnseen(): void {
    if (this.#uses !== 1 || !this.#live || !isAlive(this.#live.instance)) return;
    // What a model refused in it is known only in memory, and its next run would fail first without that.
    if (this.use((context) => context.hasStandIns())) return;
    this.#parked = this.use((context) => context.dump());
    this.#free();
  }

  dispose(): void {
    this.#disposed = true;
    this.#parked = undefined;
    this.#free();
  }

  #load() {
    const instance = core();
    const parked = this.#parked;
    const context = enter(instance, ({ CoreContext }) =>
      parked ? CoreContext.load(parked) : new CoreContext(),
    );
    this.#parked = undefined;
    return { instance, context };
  }

  #free(): void {
    if (this.#live && isAlive(this.#live.instance)) this.#live.context.free();
    this.#live = undefined;
  }
}
