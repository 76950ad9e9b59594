import { queryOptions, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { answer, api, withKey } from "@/api/client";
import { cards, projects, tallies } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import type { Card, Stage } from "@/api/types";
import { createStore, family, useStore } from "@/lib/store";
import { columnOf, isWithin, type Reach, reachOf, standsIn } from "./columns";

export const reachesOf = family(() => createStore<Partial<Record<Stage, Reach>>>({}));

export const flowStagesOf = family(() => createStore<string[]>([]));

const setReach = (key: string, stage: Stage, reach: Reach) =>
  reachesOf(key).set({ ...reachesOf(key).get(), [stage]: reach });

const inColumn = (project: string, stage: Stage) => (card: Card) => standsIn(card, project, stage);

const isFurther = (reach: Reach, than: Reach | undefined) =>
  than !== "end" && (reach === "end" || !than || reach.place > than.place);

async function readPage(key: string, stage: Stage, from: Exclude<Reach, "end">): Promise<Reach> {
  const merge = cards.beginRead();
  const params = { path: { key, stage }, query: { after: from.next } };
  const page = await answer(api.GET("/api/projects/{key}/board/{stage}", { params }));
  const reach = reachOf(page, from);
  const here = inColumn(key, stage);
  merge(page.items, (card) => here(card) && !isWithin(card, from) && isWithin(card, reach));
  return reach;
}

export async function readFurther(key: string, stage: Stage, from: Exclude<Reach, "end">) {
  const reach = await readPage(key, stage, from);
  if (isFurther(reach, reachesOf(key).get()[stage])) setReach(key, stage, reach);
}

/** Reads the first pages, and again whatever the user had paged to beyond them. */
async function readBoard(key: string): Promise<true> {
  const merge = cards.beginRead();
  const board = await answer(api.GET("/api/projects/{key}/board", withKey(key)));
  const counts = Object.fromEntries(board.columns.map(({ stage, count }) => [stage, count]));
  projects.put(board.project);
  flowStagesOf(key).set(board.flow_stages);
  tallies.put({ project: key, version: board.tally_version, counts });
  const readColumn = async ({ stage, cards: items, next }: (typeof board.columns)[number]) => {
    const here = inColumn(key, stage);
    const before = reachesOf(key).get()[stage];
    const shown = columnOf(cards.get(), key, stage, before ?? { place: "", next: "" }).at(-1);
    let reach = reachOf({ items, next });
    merge(items, (card) => here(card) && isWithin(card, reach));
    while (reach !== "end" && shown && !isWithin(shown, reach)) {
      reach = await readPage(key, stage, reach);
    }
    setReach(key, stage, reach);
  };
  await Promise.all(board.columns.map(readColumn));
  return true;
}

export const boardQuery = (key: string) =>
  queryOptions({ queryKey: ["board", key], queryFn: () => readBoard(key) });

export function useBoard(key: string) {
  const read = useQuery(boardQuery(key));
  return { read, counts: useRecord(tallies, key)?.counts };
}

export function useColumn(key: string, stage: Stage) {
  const all = useStore(cards);
  const reach = useStore(reachesOf(key))[stage];
  const column = useMemo(
    () => (reach ? columnOf(all, key, stage, reach) : []),
    [all, key, stage, reach],
  );
  return { cards: column };
}
