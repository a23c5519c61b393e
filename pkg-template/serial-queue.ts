/** Runs each piece of work once the one before it has settled, whether or not that failed. */
export class SerialQueue {
  /** Resolves once all that has been added so far has settled. */
  settled: Promise<unknown> = Promise.resolve();

  add<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.settled.then(work);
    this.settled = done.catch(() => {});
    return done;
  }
}
