const identities = new WeakMap<object, number>();
let lastIdentity = 0;

/** A number by which the core can tell one object or function from another. */
export function identityOf(value: object): number {
  const identity = identities.get(value) ?? ++lastIdentity;
  identities.set(value, identity);
  return identity;
}
