import { queryOptions, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { answer, api } from "@/api/client";
import { projects } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import type { Project } from "@/api/types";
import { byName } from "@/lib/format";
import { useStore } from "@/lib/store";
import { stored } from "@/lib/stored";

export const lastProject = stored("last-project");

export const projectsQuery = queryOptions({
  queryKey: ["projects"],
  async queryFn() {
    const merge = projects.beginRead();
    merge(await answer(api.GET("/api/projects")));
    return true;
  },
});

export function useProjects() {
  const read = useQuery(projectsQuery);
  const held = useStore(projects);
  return { read, all: useMemo(() => held.toSorted((a, b) => byName(a.name, b.name)), [held]) };
}

export const useProject = (key: string) => useRecord(projects, key);

export const hasRepository = (project: Project | undefined) =>
  !project || Object.keys(project.checkouts).length > 0;

export const projectOf = (ticketKey: string) => ticketKey.split("-")[0] ?? "";
