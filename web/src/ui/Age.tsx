import { useEffect, useState } from "react";
import { formatAge } from "@/lib/format";

const TICK_MS = 30_000;

/** How long ago a moment was, given in seconds since the epoch. */
export function Age({ at }: { at: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const date = new Date(at * 1000);
  return (
    <time
      dateTime={date.toISOString()}
      // Not before it is wanted: a local date is slow to make, and a page has hundreds.
      onPointerEnter={({ currentTarget }) => {
        currentTarget.title = date.toLocaleString();
      }}
      className="whitespace-nowrap"
    >
      {formatAge(now / 1000 - at)}
    </time>
  );
}
