import { useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { queryClient } from "@/api/queries";
import type { Project, Schemas } from "@/api/types";

export type Forge = Schemas["ForgeView"];

/** No live update tells of these, so each screen that needs them reads them again. */
export const forgesQuery = {
  queryKey: ["forges"],
  queryFn: () => answer(api.GET("/api/forges")),
  staleTime: 0,
};

export const rereadForges = () => queryClient.invalidateQueries({ queryKey: forgesQuery.queryKey });

/** The forge through which a project merges, if it has one. */
export function useForgeOf(project: Project | undefined): Forge | undefined {
  const mayHaveOne = !!project?.remote && project.forge === "auto";
  const forges = useQuery({ ...forgesQuery, enabled: mayHaveOne }).data;
  return mayHaveOne ? forges?.find(({ projects }) => projects.includes(project.key)) : undefined;
}
