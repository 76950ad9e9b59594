import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Difference } from "@/ui/Difference";
import { Unread } from "@/ui/feedback";
import { Segments } from "@/ui/Segments";
import type { VersionProps } from "../props";
import { Preview } from "./Preview";
import { textQuery } from "./text";

const VIEWS = { changes: "What it changed", text: "Whole text" };

export function DocVersion({ documentKey, revision, previous }: VersionProps) {
  const [view, setView] = useState<keyof typeof VIEWS>("changes");
  const after = useQuery(textQuery(documentKey, revision));
  const before = useQuery(textQuery(documentKey, previous ?? revision));
  if (after.data === undefined || before.data === undefined)
    return <Unread what="this version" read={after.error ? after : before} />;
  return (
    <>
      {previous && (
        <div className="flex">
          <Segments label="Show" options={VIEWS} value={view} onChange={setView} />
        </div>
      )}
      {previous && view === "changes" ? (
        <Difference before={before.data} after={after.data} />
      ) : (
        <div
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
          tabIndex={0}
          className="max-h-[55dvh] overflow-y-auto rounded-lg border bg-surface p-4"
        >
          <Preview documentKey={documentKey} text={after.data} />
        </div>
      )}
    </>
  );
}
