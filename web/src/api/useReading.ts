import { useQuery } from "@tanstack/react-query";
import { queryClient } from "./queries";

interface Options<T> {
  queryKey: readonly unknown[];
  /** Fetches the runner's last answer. */
  read: () => Promise<T>;
  /** Has the runner answer afresh. Undefined while it cannot. */
  ask: (() => Promise<unknown>) | undefined;
  /** Whether there should be an answer from before. */
  stored: boolean;
  everyMs?: number;
  /** Puts off the question, which would soon have to be asked again. */
  tooEarly?: boolean;
}

export function prefetchReading<T>({ queryKey, read, stored }: Omit<Options<T>, "ask">): void {
  if (stored) void queryClient.prefetchQuery({ queryKey: [...queryKey, "last"], queryFn: read });
}

/** The answer that the page holds, and when the runner last answered this page: 0 if it has not. */
export function heldReading<T>(queryKey: readonly unknown[]) {
  const fresh = queryClient.getQueryState([...queryKey, "fresh"]);
  return {
    reading: queryClient.getQueryData<T>([...queryKey, "last"]),
    askedAt: fresh?.status === "success" ? fresh.dataUpdatedAt : 0,
  };
}

/** A question to a runner: its last answer at once, and then a fresh one. */
export function useReading<T extends { read_at: number }>(options: Options<T>) {
  const { queryKey, read, ask, stored, everyMs, tooEarly } = options;
  // Once shown, it is fetched again only after the runner has answered, if it can be asked.
  const last = useQuery({
    queryKey: [...queryKey, "last"],
    queryFn: read,
    enabled: ({ state }) => stored && !(ask && state.data),
  });
  const fresh = useQuery({
    queryKey: [...queryKey, "fresh"],
    async queryFn() {
      await ask?.();
      await queryClient.cancelQueries({ queryKey: [...queryKey, "last"] });
      await last.refetch();
      return true;
    },
    // The runner's work would take the processor from drawing its last answer.
    enabled: !!ask && !tooEarly && !(stored && last.isPending),
    staleTime: 0,
    refetchInterval: everyMs,
  });
  const error = (ask && fresh.error) || last.error;
  return {
    reading: last.data,
    /** True when the reading may no longer be how things are. */
    outdated: !ask || !!error,
    refreshing: fresh.isFetching || !!(ask && tooEarly),
    error,
    /** Fetches the last answer again, and asks the runner nothing. */
    reload: last.refetch,
    refetch: ask ? fresh.refetch : last.refetch,
  };
}
