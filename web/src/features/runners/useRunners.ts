import { queryOptions, useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { runners } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import type { Project, Runner } from "@/api/types";
import { useMe } from "@/features/team/useTeam";
import { byName } from "@/lib/format";
import { useStore } from "@/lib/store";

export const runnersQuery = queryOptions({
  queryKey: ["runners"],
  async queryFn() {
    const merge = runners.beginRead();
    merge(await answer(api.GET("/api/runners")));
    return true;
  },
});

/** Undefined until they are read. Removed ones are left out. */
export function useRunners() {
  const { data: ready } = useQuery(runnersQuery);
  const all = useStore(runners).filter(({ removed }) => !removed);
  return ready ? all.sort((a, b) => byName(a.name, b.name)) : undefined;
}

/** Those that have the project's repository. */
export const useRunnersOf = (project: Project | undefined) =>
  useRunners()?.filter(({ id }) => project && id in project.checkouts);

export const useRunner = (id: string | null | undefined) => useRecord(runners, id);

/** The user's own, the best one to add a project to first. */
export function useOwnRunners() {
  const { user } = useMe();
  return useRunners()
    ?.filter(({ owner }) => owner === user.id)
    .sort((a, b) => +b.online - +a.online || +b.grant_from_web - +a.grant_from_web);
}

/** Whether the web app can add a repository to it. One that `towline up` is launching will. */
export const takesRepositories = (runner: Runner) =>
  runner.grant_from_web || (runner.seen_at === null && runner.expected_until > 0);

export function useAgentLabel(runner: string, name: string | null): string | null {
  return useRunner(runner)?.agents.find((agent) => agent.name === name)?.label ?? name;
}
