import { queryOptions, useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { projects } from "@/api/live/records";
import type { Project } from "@/api/types";
import { useStore } from "@/lib/store";
import { stored } from "@/lib/stored";

export const lastProject = stored("last-project");

const projectsQuery = queryOptions({
  queryKey: ["projects"],
  async queryFn() {
    const merge = projects.beginRead();
    merge(await answer(api.GET("/api/projects")));
    return true;
  },
});

export function useProjects() {
  const read = useQuery(projectsQuery);
  return { read, all: useStore(projects).toSorted((a, b) => a.name.localeCompare(b.name)) };
}

export const useProject = (key: string) => useStore(projects).find((p) => p.key === key);

export const hasRepository = (project: Project | undefined) =>
  !project || Object.keys(project.checkouts).length > 0;

export const projectOf = (ticketKey: string) => ticketKey.split("-")[0] ?? "";
