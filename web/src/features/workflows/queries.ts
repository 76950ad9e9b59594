import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { answer, api } from "@/api/client";
import { queryClient, reread } from "@/api/queries";
import type { Schemas } from "@/api/types";
import { byName } from "@/lib/format";
import type { Kinds, Reference, Source, Workflow, WorkflowDetail } from "./types";

const CHECK_AFTER_MS = 200;
/** Runs and events are too many to publish, so a list of them that is in sight is read again. */
export const RUNS_REREAD_MS = 5000;

export const withWorkflow = (workflow: string) => ({ params: { path: { workflow } } });

export type Catalog = Omit<Reference, "kinds"> & { kinds: Kinds; offered: Reference["kinds"] };

export const catalogQuery = queryOptions({
  queryKey: ["workflow reference"],
  async queryFn(): Promise<Catalog> {
    const { kinds, ...rest } = await answer(api.GET("/api/workflow-reference"));
    return { ...rest, offered: kinds, kinds: Object.fromEntries(kinds.map((k) => [k.name, k])) };
  },
  staleTime: "static",
  gcTime: Number.POSITIVE_INFINITY,
});

/** For the parts of a page that is drawn only once it has been read. */
export const useCatalog = () => useQuery(catalogQuery).data as Catalog;

/** A project's and the team's or, with no project, all. */
export const workflowsQuery = (project: string) =>
  queryOptions({
    queryKey: ["workflows", "list", project],
    queryFn: () => answer(api.GET("/api/workflows", { params: { query: { project } } })),
    select: (all) => all.toSorted((a, b) => byName(a.title, b.title)),
  });

export const workflowQuery = (id: string) =>
  queryOptions({
    queryKey: ["workflows", "detail", id],
    queryFn: () => answer(api.GET("/api/workflows/{workflow}", withWorkflow(id))),
    // Shared structure would hide a change to the order of a table's keys, which are ports.
    structuralSharing: false,
  });

export const revisionQuery = (workflow: string, revision: number) =>
  queryOptions({
    queryKey: ["workflow revision", workflow, revision],
    queryFn: () =>
      answer(
        api.GET("/api/workflows/{workflow}/history/{revision}", {
          params: { path: { workflow, revision } },
        }),
      ),
  });

/** Takes the answer to a change. */
export function keep(workflow: WorkflowDetail): WorkflowDetail {
  queryClient.setQueryData(workflowQuery(workflow.id).queryKey, workflow);
  queryClient.setQueriesData<Workflow[]>({ queryKey: ["workflows", "list"] }, (list) =>
    list?.map((one) => (one.id === workflow.id ? workflow : one)),
  );
  reread(["workflows"]);
  return workflow;
}

export const editWorkflow = (id: string, body: Schemas["WorkflowEdit"]) =>
  answer(api.PATCH("/api/workflows/{workflow}", { ...withWorkflow(id), body })).then(keep);

export const saveWorkflow = (id: string, document: Source, based_on: number) =>
  answer(
    api.PUT("/api/workflows/{workflow}", { ...withWorkflow(id), body: { document, based_on } }),
  ).then(keep);

export const checkSource = (document: Source, name?: string) =>
  answer(api.POST("/api/workflow-reference/check", { body: { document, name } }));

/** The value, once it has stood still for a moment. */
export function useSettled<T>(value: T): T {
  const [settled, settle] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => settle(value), CHECK_AFTER_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** While the source is being typed, `data` is of an earlier one. */
export function useVerdict(source: Source, name: string) {
  const settled = useSettled(source);
  const read = useQuery({
    queryKey: ["workflow check", name, JSON.stringify(settled)],
    queryFn: () => checkSource(settled, name),
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 0,
  });
  const isCurrent = settled === source && !read.isPlaceholderData && !!read.data;
  return { read, isCurrent, problems: read.data?.problems ?? [] };
}
