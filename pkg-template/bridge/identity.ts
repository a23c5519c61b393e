const identities = new WeakMap<object, number>();
let lastIdentity = 0;

/** A number by which the core can tell one object or function from another. */
export function identityOf(value: object): number {
  const identity = identities.get(value) ?? ++lastIdentity;
  identities.set(value, identity);
  return identity;
}

/** `undefined` unless it is a function. A method that a class gives all its objects is another one on each of them. */
export function identityOfMethod(holder: object, name: string): number | undefined {
  const method = Reflect.get(holder, name);
  if (typeof method !== "function") return undefined;
  return identityOf(Object.hasOwn(holder, name) ? method : holder);
}
