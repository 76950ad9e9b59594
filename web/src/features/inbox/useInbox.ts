import { queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { answer, api, hasCode } from "@/api/client";
import { inboxItems } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import { reread } from "@/api/queries";
import type { InboxItem, Section } from "@/api/types";
import { useStore } from "@/lib/store";

const MOST_COUNTED = 99;

export const isAnswerable = (item: InboxItem) => item.choices.length > 0;

/** Newest first. `from` is the oldest id that it has come to, or empty if it has read them all. */
async function readUntil(isEnough: (items: InboxItem[]) => boolean): Promise<{ from: string }> {
  const merge = inboxItems.beginRead();
  const items: InboxItem[] = [];
  let after: string | null = null;
  do {
    const query: { after: string | null } = { after };
    const page = await answer(api.GET("/api/inbox", { params: { query } }));
    items.push(...page.items);
    after = page.next;
  } while (after && !isEnough(items));
  const from = (after && items.at(-1)?.id) || "";
  merge(items, ({ id }) => id >= from);
  return { from };
}

export const inboxQuery = queryOptions({
  queryKey: ["inbox", "whole"],
  queryFn: () => readUntil(() => false),
});

const newestQuery = queryOptions({
  queryKey: ["inbox", "newest"],
  queryFn: () => readUntil((items) => items.filter(isAnswerable).length > MOST_COUNTED),
});

/** For a page that shows all of it. */
export function useInbox() {
  return { read: useQuery(inboxQuery), items: useStore(inboxItems) };
}

/** Only as many items as a badge counts. */
export function useNewestInInbox() {
  const from = useQuery(newestQuery).data?.from;
  const items = useStore(inboxItems).filter(({ id }) => id >= (from ?? ""));
  const answerable = items.filter(isAnswerable);
  const count = answerable.length;
  useEffect(() => {
    if (from && count <= MOST_COUNTED) reread(newestQuery.queryKey);
  }, [from, count]);
  const badge = from || count > MOST_COUNTED ? `${MOST_COUNTED}+` : String(count || "");
  return { from, items, answerable, badge };
}

/** One item, while it is open. It is asked for only if it is older than the newest ones. */
export function useInboxItem(item: string): InboxItem | undefined {
  const from = useQuery(newestQuery).data?.from;
  useQuery({
    queryKey: ["inbox", "item", item],
    async queryFn() {
      const merge = inboxItems.beginRead();
      const found = await answer(api.GET("/api/inbox/{item}", { params: { path: { item } } })).then(
        (one) => [one],
        (error) => (hasCode(error, "not_found") ? [] : Promise.reject(error)),
      );
      merge(found, ({ id }) => id === item);
      return true;
    },
    enabled: !!from && item < from,
  });
  return useRecord(inboxItems, item);
}

export const SECTIONS: Record<Section, string> = {
  questions: "Questions",
  approvals: "Approvals",
  stuck: "Stuck",
  to_act_on: "To act on",
  ready: "Ready to accept",
};

export const blocksAnAgent = ({ section, kind }: InboxItem) =>
  section === "questions" || section === "approvals" || kind === "setup";
