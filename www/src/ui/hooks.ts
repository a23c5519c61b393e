import { useEffect, useState } from "preact/hooks";

/** The same width as in `layout.css`. */
const wide = matchMedia("(min-width: 900px)");

export function useIsWide(): boolean {
  const [isWide, setIsWide] = useState(wide.matches);
  useEffect(() => {
    const update = () => setIsWide(wide.matches);
    wide.addEventListener("change", update);
    return () => wide.removeEventListener("change", update);
  }, []);
  return isWide;
}
