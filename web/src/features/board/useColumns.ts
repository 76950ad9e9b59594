import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { answer, api } from "@/api/client";
import { cards as heldCards } from "@/api/live/records";
import type { Card, Project, Stage, Tally } from "@/api/types";
import { pending, shownCards } from "@/features/tickets/changes";
import { PRIORITIES } from "@/features/tickets/marks";
import { STAGES } from "@/features/tickets/stages";
import { family, useStore } from "@/lib/store";
import { type Address, isNarrowed, type Order } from "./address";
import { byPlace, columnOf } from "./columns";
import { reachesOf, readFurther } from "./useBoard";

const PAGE_CARDS = 200;
const FIRST_CARDS = 50;
const DAY_SECONDS = 86_400;

export interface Column {
  stage: Stage;
  /** Set where In progress is split by a workflow's stages. It is empty for the cards in none. */
  flowStage?: string;
  cards: Card[];
  count: number;
  /** How many closed before the Done window, once it is known. */
  older: number;
  /** Set while there are more cards to read. */
  next?: { id: string; read: () => Promise<unknown> };
}

const urgency = ({ priority }: Card) => Object.keys(PRIORITIES).indexOf(priority);
const byNumber = (a: Card, b: Card) => b.key.length - a.key.length || (a.key < b.key ? 1 : -1);

const SORTS: Record<Order, (a: Card, b: Card) => number> = {
  rank: byPlace,
  priority: (a, b) => urgency(a) - urgency(b) || byPlace(a, b),
  updated: (a, b) => b.updated_at - a.updated_at || byNumber(a, b),
  newest: byNumber,
};

/** How many cards of each stage the user has scrolled to, for each search. */
const depthsOf = family((): Partial<Record<Stage, number>> => ({}));

/** One request finds them all, unless there are so many that each stage needs its own. */
async function find(project: string, { filter, order }: Address, id: string) {
  const keys = new Set<string>();
  const unread: Partial<Record<Stage, number>> = {};
  const page = async (stage: Stage[], limit: number, after?: string) => {
    const query = { ...filter, project, order, stage, after, limit };
    return answer(api.GET("/api/search", { params: { query } }));
  };
  const keep = (hits: Awaited<ReturnType<typeof page>>) => {
    for (const { excerpt: _, ...card } of hits.items) {
      heldCards.put(card);
      keys.add(card.key);
    }
    return hits;
  };
  const readStage = async (stage: Stage) => {
    const wanted = depthsOf(id)[stage] ?? FIRST_CARDS;
    let hits = keep(await page([stage], Math.min(wanted, PAGE_CARDS)));
    while (hits.next && Number(hits.next) < wanted)
      hits = keep(await page([stage], PAGE_CARDS, hits.next));
    if (hits.next) unread[stage] = hits.total - Number(hits.next);
  };
  const first = await page(filter.stage, PAGE_CARDS);
  if (first.next) await Promise.all((filter.stage.length ? filter.stage : STAGES).map(readStage));
  else keep(first);
  return { keys, unread };
}

function withinWindow(column: Column, days: number): Column {
  const since = Date.now() / 1000 - days * DAY_SECONDS;
  const isOld = (card?: Card) => !!card?.closed_at && card.closed_at < since;
  const cards = column.cards.filter((card) => !isOld(card));
  // A closed column is in the order of closing, so all that follows an old card is old.
  if (column.next && !isOld(column.cards.at(-1))) return { ...column, cards };
  const older = cards.length < column.cards.length ? column.count - cards.length : 0;
  return { ...column, cards, older, next: undefined };
}

/** The columns that an address asks for. They are undefined until their first read has come. */
export function useColumns(project: Project, counts: Tally["counts"], address: Address) {
  const { filter, order, older } = address;
  const { key, done_days } = project;
  const id = JSON.stringify([key, filter, order]);
  const isSearch = isNarrowed(filter) || order !== "rank";
  const read = useQuery({
    queryKey: ["cards", "search", id],
    queryFn: () => find(key, address, id),
    enabled: isSearch && address.view !== "graph",
    placeholderData: keepPreviousData,
  });
  const { data: found, refetch } = read;
  const all = useStore(shownCards);
  const reaches = useStore(reachesOf(key));
  const changes = useStore(pending);
  const days = older || isNarrowed(filter) ? 0 : done_days;

  const columns = useMemo(() => {
    const windowed = (column: Column) => (days ? withinWindow(column, days) : column);
    if (!isSearch) {
      // The server's counts do not know of the changes that are on their way.
      const moving = new Set(changes.map(({ change }) => change.key));
      const here = (some: Card[], stage: Stage) =>
        moving.size &&
        columnOf(
          some.filter((card) => moving.has(card.key)),
          key,
          stage,
          "end",
        ).length;
      return STAGES.map((stage) => {
        const reach = reaches[stage] ?? "end";
        const count = (counts[stage] ?? 0) + here(all, stage) - here(heldCards.get(), stage);
        const next =
          reach === "end"
            ? undefined
            : { id: reach.next, read: () => readFurther(key, stage, reach) };
        return windowed({ stage, cards: columnOf(all, key, stage, reach), count, older: 0, next });
      });
    }
    if (!found) return undefined;
    const hits = all.filter(
      (card) => found.keys.has(card.key) && card.shelf === (filter.shelf ?? null),
    );
    return (filter.stage.length ? filter.stage : STAGES).map((stage) => {
      const cards = hits.filter((card) => card.stage === stage).sort(SORTS[order]);
      const unread = found.unread[stage] ?? 0;
      const more = () => {
        depthsOf(id)[stage] = (Math.floor(cards.length / PAGE_CARDS) + 1) * PAGE_CARDS;
        return refetch({ throwOnError: true });
      };
      const next = unread ? { id: `${id} ${unread}`, read: more } : undefined;
      const column = { stage, cards, count: cards.length + unread, older: 0, next };
      return order === "rank" || !next ? windowed(column) : column;
    });
  }, [all, changes, counts, days, filter, found, id, isSearch, key, order, reaches, refetch]);
  return { read, columns };
}

/** Reads a column's next page while that is wanted. */
export function useNextPage({ stage, next }: Pick<Column, "stage" | "next">, isWanted: boolean) {
  return useQuery({
    queryKey: ["column", stage, next?.id],
    queryFn: () => next?.read().then(() => true),
    enabled: isWanted && !!next,
    gcTime: 0,
  });
}
