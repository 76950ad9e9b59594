import { useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { Unread } from "@/ui/feedback";
import type { VersionProps } from "../props";

const CELL = "px-3 py-1.5 text-left align-top wrap-anywhere";

export function SheetVersion({ documentKey: key, revision, previous }: VersionProps) {
  const query = { revision, since: previous ?? 0 };
  const read = useQuery({
    queryKey: ["sheet differences", key, query],
    queryFn: () =>
      answer(api.GET("/api/sheets/{key}/differences", { params: { path: { key }, query } })),
    staleTime: Number.POSITIVE_INFINITY,
  });
  if (!read.data) return <Unread what="this version" read={read} />;
  const { count, first } = read.data;
  if (count === 0) return <p className="text-muted">No cell's content changed in this version.</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
    <div tabIndex={0} className="max-h-[60dvh] overflow-y-auto rounded-lg border bg-surface">
      <table className="w-full table-fixed">
        <thead className="text-muted text-xs">
          <tr>
            <th className={`${CELL} w-1/5`}>Cell</th>
            <th className={CELL}>Before</th>
            <th className={CELL}>After</th>
          </tr>
        </thead>
        <tbody>
          {first.map(({ cell, before, after }) => (
            <tr key={cell} className="border-t">
              <th className={`${CELL} font-medium`}>{cell}</th>
              <td className={`${CELL} ${before && "bg-red-wash"}`}>{before}</td>
              <td className={`${CELL} ${after && "bg-green-wash"}`}>{after}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {count > first.length && (
        <p className="border-t px-3 py-1.5 text-muted">
          And {(count - first.length).toLocaleString()} more.
        </p>
      )}
    </div>
  );
}
