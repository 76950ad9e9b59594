import { useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { queryClient } from "@/api/queries";
import type { InboxItem } from "@/api/types";
import { useNewestInInbox } from "@/features/inbox/useInbox";
import { projectOf } from "@/features/projects/useProjects";
import { buttonClass } from "@/ui/Button";
import { showToast } from "@/ui/toasts";
import { notificationsQuery } from "./useNotifications";

async function announce({ ticket, section, title }: InboxItem): Promise<void> {
  const { levels, projects } = await queryClient.fetchQuery(notificationsQuery);
  if ((projects[projectOf(ticket ?? "")]?.[section] ?? levels[section]) === "off") return;
  showToast({
    tone: section === "ready" ? "done" : "waiting",
    text: ticket ? `${ticket}: ${title}` : title,
    action: (
      <Link href={ticket ? `/t/${ticket}` : "/inbox"} className={buttonClass({ small: true })}>
        Open
      </Link>
    ),
  });
}

/** Shows a toast for each new Inbox item, unless this page shows the item itself. */
export function Arrivals({ ticket }: { ticket: string }) {
  const { from, items } = useNewestInInbox();
  const showsAll = ["/inbox", "/agents"].includes(useLocation()[0]);
  const known = useRef<{ from: string; ids: Set<string> }>(null);
  useEffect(() => {
    if (from === undefined) return;
    const before = known.current;
    // What is older than the first read's items has not arrived, but only been read since.
    const fresh = items.filter(
      ({ id, choices }) => choices[0] && before && id > before.from && !before.ids.has(id),
    );
    known.current = { from: before?.from ?? from, ids: before?.ids ?? new Set() };
    for (const { id } of items) known.current.ids.add(id);
    for (const item of showsAll ? [] : fresh) {
      if (item.ticket !== ticket) announce(item).catch(() => {});
    }
  }, [from, items, showsAll, ticket]);
  return null;
}
