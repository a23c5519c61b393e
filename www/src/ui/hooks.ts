import { useEffect, useState } from "preact/hooks";

/** The same width as in `layout.css`. */
const wide = matchMedia("(min-width: 900px)");
const dark = matchMedia("(prefers-color-scheme: dark)");

export const useIsWide = () => useMatches(wide);
export const usePrefersDark = () => useMatches(dark);

function useMatches(query: MediaQueryList): boolean {
  const [matches, setMatches] = useState(query.matches);
  useEffect(() => {
    const update = () => setMatches(query.matches);
    // It may have changed between the render and this effect.
    update();
    query.addEventListener("change", update);
    return () => query.removeEventListener("change", update);
  }, [query]);
  return matches;
}
