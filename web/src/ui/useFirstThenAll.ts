import { useDeferredValue } from "react";

const SCREENFUL = 16;

/**
 * How many of a long list's rows to draw: a screenful at once, and the rest when nothing more
 * urgent waits. Give each row `memo`, and the class `long-list-row`.
 */
export function useFirstThenAll(count: number): number {
  // The margin keeps the last rows in place while a few more arrive above them.
  return useDeferredValue(count, 0) + SCREENFUL;
}
