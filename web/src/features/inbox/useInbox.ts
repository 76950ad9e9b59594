import { queryOptions, useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { inboxItems } from "@/api/live/records";
import type { InboxItem, Section } from "@/api/types";
import { useStore } from "@/lib/store";

export const inboxQuery = queryOptions({
  queryKey: ["inbox"],
  async queryFn() {
    const merge = inboxItems.beginRead();
    const items: InboxItem[] = [];
    let after: string | null = null;
    do {
      const query: { after: string | null } = { after };
      const page = await answer(api.GET("/api/inbox", { params: { query } }));
      items.push(...page.items);
      after = page.next;
    } while (after);
    merge(items);
    return true;
  },
});

export const isAnswerable = (item: InboxItem) => item.choices.length > 0;

export function useInbox() {
  const items = useStore(inboxItems);
  return { read: useQuery(inboxQuery), items, answerable: items.filter(isAnswerable) };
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
