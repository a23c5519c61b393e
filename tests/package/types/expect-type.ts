// Comparing two generic functions makes the compiler test for identity, so `any` equals nothing but itself.
type Equal<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `expectType(value).toBe<T>()` compiles only if the type of `value` is exactly `T`. */
export declare function expectType<Actual>(value: Actual): {
  toBe<Expected>(...mismatch: Equal<Actual, Expected> extends true ? [] : [actual: never]): void;
};

// @ts-expect-error: the check can fail, even for `any`
expectType(JSON.parse("1")).toBe<number>();
