/** Gives a function from a bound to a whole number below it. The same seed, from 1, gives the same numbers. */
export function seededRandom(seed) {
  let state = seed;
  return (bound) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % bound;
  };
}
