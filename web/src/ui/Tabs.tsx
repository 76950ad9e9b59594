import clsx from "clsx";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { formatCount } from "@/lib/format";

interface Props<T extends string> {
  label: string;
  tabs: { id: T; name: string; count?: number }[];
  selected: T;
  onSelect: (id: T) => void;
  propsOf?: (id: T) => ComponentProps<"button">;
  /** Shown at the end of the bar. */
  children?: ReactNode;
}

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tabs<T extends string>(props: Props<T>) {
  const { label, tabs, selected, onSelect, propsOf, children } = props;
  const list = useRef<HTMLDivElement>(null);
  const place = tabs.findIndex((tab) => tab.id === selected);
  useEffect(() => {
    list.current?.children[place]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [place]);
  const step = (event: KeyboardEvent<HTMLElement>) => {
    const by = STEPS[event.key];
    if (!by) return;
    const index = (place + by + tabs.length) % tabs.length;
    const next = event.currentTarget.children[index] as HTMLElement;
    next.focus();
    next.click();
  };
  return (
    <div className="flex h-10 shrink-0 items-center border-b px-2">
      <div
        ref={list}
        role="tablist"
        aria-label={label}
        onKeyDown={step}
        className="flex h-full min-w-0 flex-1 overflow-x-auto [scrollbar-width:none] max-md:mask-r-from-[calc(100%-0.75rem)]"
      >
        {tabs.map(({ id, name, count }) => (
          <button
            key={id}
            {...propsOf?.(id)}
            type="button"
            role="tab"
            aria-selected={id === selected}
            tabIndex={id === selected ? 0 : -1}
            onClick={() => onSelect(id)}
            className={clsx(
              "relative flex shrink-0 items-center gap-1.5 px-2.5 font-medium -outline-offset-4",
              "after:absolute after:inset-x-2.5 after:bottom-0 after:h-0.5 after:rounded-full",
              id === selected ? "after:bg-accent-ink" : "text-faint hover:text-ink",
            )}
          >
            <span className="max-w-40 truncate">{name}</span>
            {count !== undefined && (
              <span className="font-normal text-faint tabular-nums">{formatCount(count)}</span>
            )}
          </button>
        ))}
      </div>
      {children}
    </div>
  );
}
