import { partialMatchKey, type Query, QueryClient, type QueryKey } from "@tanstack/react-query";
import { ticketOf } from "@/lib/keys";

// The socket says when to read again. The browser's idea of being online is no guide to loopback.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      retry: false,
      networkMode: "always",
      refetchOnWindowFocus: false,
    },
    mutations: { networkMode: "always" },
  },
});

const overtaken = new WeakSet<Query>();
let gathered: QueryKey[] | null = null;

/** What is read by an attempt's key is its ticket's too, which is all that live updates name. */
const byTicket = (queryKey: QueryKey): QueryKey =>
  queryKey[0] === "ticket" && typeof queryKey[1] === "string"
    ? queryKey.with(1, ticketOf(queryKey[1]))
    : queryKey;

/**
 * Read again everything under the key. A read that is in flight may predate the reason for this
 * one, so it is followed by one more, however many are asked for meanwhile.
 */
export function reread(queryKey: QueryKey = []): void {
  if (gathered) gathered.push(queryKey);
  else rereadAll([queryKey]);
}

/** What `work` asks to have read again is read once, however often it asks. */
export function rereadingOnce(work: () => void): void {
  const keys: QueryKey[] = [];
  gathered = keys;
  try {
    work();
  } finally {
    gathered = null;
    if (keys.length > 0) rereadAll(keys);
  }
}

function rereadAll(keys: QueryKey[]): void {
  const wanted = keys.map(byTicket);
  const predicate = ({ queryKey }: Query) =>
    wanted.some((key) => partialMatchKey(byTicket(queryKey), key));
  for (const query of queryClient.getQueryCache().findAll({ predicate })) {
    if (query.state.fetchStatus === "idle") {
      void queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true });
    } else {
      overtaken.add(query);
    }
  }
}

const timed = new Set<string>();

/** Once for all the calls that come meanwhile. A steady stream of them does not put it off. */
export function rereadSoon(queryKey: QueryKey, afterMs: number): void {
  const timer = JSON.stringify([queryKey, afterMs]);
  if (timed.has(timer)) return;
  timed.add(timer);
  setTimeout(() => {
    timed.delete(timer);
    // A hidden page reads everything again when the user comes back.
    if (!document.hidden) reread(queryKey);
  }, afterMs);
}

queryClient.getQueryCache().subscribe(({ query }) => {
  if (query.state.fetchStatus === "idle" && overtaken.delete(query)) {
    setTimeout(() => reread(query.queryKey));
  }
});

/** Loads code on demand. Unlike Suspense, it adds no delay of its own and can be tried again. */
export const codeQuery = <T>(name: string, load: () => Promise<T>) => ({
  queryKey: ["code", name],
  queryFn: load,
  staleTime: "static" as const,
  gcTime: Number.POSITIVE_INFINITY,
  structuralSharing: false,
});
