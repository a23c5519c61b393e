/** Takes a Web Lock if it is free. The browser releases it when its page or worker ends. */
export function takeWebLock(locks: LockManager, name: string): Promise<(() => Promise<void>) | undefined> {
  return new Promise((resolve, reject) => {
    // The lock is held until the promise that this callback gives is settled.
    const request = locks.request(name, { ifAvailable: true }, (lock) => {
      if (!lock) return resolve(undefined);
      return new Promise<void>((letGo) => {
        resolve(async () => {
          letGo();
          await request;
          // A round trip to the lock manager, so that other tabs too find the lock free from here on.
          await locks.query();
        });
      });
    });
    request.catch(reject);
  });
}
