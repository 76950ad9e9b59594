import clsx from "clsx";
import { Inbox } from "lucide-react";
import { memo } from "react";
import type { InboxItem } from "@/api/types";
import { HeldRow } from "@/features/inbox/HeldRow";
import { RequestCard } from "@/features/inbox/RequestCard";
import { isAnswerable, SECTIONS, useInbox } from "@/features/inbox/useInbox";
import { anchorOf, useInboxKeys } from "@/features/inbox/useInboxKeys";
import { formatCount } from "@/lib/format";
import { Empty, Unread } from "@/ui/feedback";
import { PageHeader } from "@/ui/PageHeader";
import { useFirstThenAll } from "@/ui/useFirstThenAll";
import { useIsTouch } from "@/ui/useMedia";

const FOR_OTHERS = "Waiting for others";

const groupOf = (item: InboxItem) =>
  isAnswerable(item) || item.held ? SECTIONS[item.section] : FOR_OTHERS;

export function InboxPage() {
  const { read, items } = useInbox();
  // Oldest first, so that a new request never moves the button that is about to be pressed.
  const sorted = items.toSorted((a, b) => a.opened_at - b.opened_at);
  const groups = [...Object.values(SECTIONS), FOR_OTHERS]
    .map((name) => ({ name, members: sorted.filter((item) => groupOf(item) === name) }))
    .filter(({ members }) => members.length > 0);
  const inOrder = groups.flatMap(({ members }) => members);
  const selected = useInboxKeys(inOrder);
  const drawn = new Set(inOrder.slice(0, useFirstThenAll(inOrder.length)));
  const hasKeys = !useIsTouch();
  return (
    <>
      <PageHeader title="Inbox" />
      {!read.data && <Unread what="the Inbox" read={read} />}
      {read.data && items.length === 0 && (
        <Empty icon={Inbox} title="Nothing needs you">
          Questions, permission requests, conflicts and work to review come here.
        </Empty>
      )}
      {read.data && items.length > 0 && (
        <div className="flex-1 overflow-y-auto">
          <div className="mx-auto flex max-w-184 flex-col gap-7 px-3 py-5 md:py-8">
            {groups.map(({ name, members }) => (
              <section key={name} aria-label={name} className="flex flex-col gap-2">
                <h2 className="px-1 font-medium">
                  {name}{" "}
                  <span className="ml-1 font-normal text-faint">{formatCount(members.length)}</span>
                </h2>
                {members.map(
                  (item) =>
                    drawn.has(item) && (
                      <Item
                        key={item.id}
                        item={item}
                        isSelected={hasKeys && item.id === selected}
                      />
                    ),
                )}
              </section>
            ))}
          </div>
        </div>
      )}
    </>
  );
}

const Item = memo(function Item({ item, isSelected }: { item: InboxItem; isSelected: boolean }) {
  return (
    <div
      id={anchorOf(item.id)}
      aria-current={isSelected}
      className={clsx("long-list-row scroll-my-16 rounded-lg", isSelected && "ring-2 ring-accent")}
    >
      {item.held ? (
        <HeldRow item={item} />
      ) : (
        <RequestCard item={item} standalone numbered={isSelected} />
      )}
    </div>
  );
});
