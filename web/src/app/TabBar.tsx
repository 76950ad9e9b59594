import clsx from "clsx";
import { Inbox, type LucideIcon, Search, Settings, SquareKanban } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useNewestInInbox } from "@/features/inbox/useInbox";
import { openPalette } from "./shortcuts";

const TAB = "relative flex h-13 flex-1 flex-col items-center justify-center gap-0.5 text-2xs";

function Tab(props: { href: string; icon: LucideIcon; name: string; children?: ReactNode }) {
  const here = useLocation()[0].startsWith(props.href) && props.href !== "/";
  return (
    <Link
      href={props.href}
      aria-current={here ? "page" : undefined}
      className={clsx(TAB, here ? "font-medium text-accent-ink" : "text-muted")}
    >
      <props.icon className="size-5!" />
      {props.name}
      {props.children}
    </Link>
  );
}

/** Puts the places that a phone is used for within a thumb's reach. */
export function TabBar({ project }: { project: string | undefined }) {
  const { badge } = useNewestInInbox();
  return (
    <nav aria-label="Places" className="mt-auto flex shrink-0 border-t bg-surface">
      <Tab href={project ? `/p/${project}` : "/"} icon={SquareKanban} name="Board" />
      <Tab href="/inbox" icon={Inbox} name="Inbox">
        {badge && (
          <span className="absolute top-1 left-1/2 ml-1.5 min-w-4 rounded-full bg-signal px-1 text-center font-semibold text-on-signal tabular-nums">
            {badge}
          </span>
        )}
      </Tab>
      <button type="button" className={clsx(TAB, "text-muted")} onClick={openPalette}>
        <Search className="size-5!" /> Search
      </button>
      <Tab href="/settings" icon={Settings} name="Settings" />
    </nav>
  );
}
