import type { Runner } from "@/api/types";
import { Sentence } from "@/ui/Sentence";

const LABELS = { ready: "Ready", warming: "Being made", unavailable: "None ready" };

/** The worktree that a machine keeps for a project's next start. */
export function WarmRow({ warm }: { warm: Runner["warm"][number] }) {
  return (
    <li className="flex items-center gap-4 px-3.5 py-2.5">
      <div className="flex min-w-0 flex-1 flex-col gap-0.5">
        <p className="font-medium" title={warm.path ?? undefined}>
          <span className="mr-1 font-normal text-muted">{warm.project}</span> Warm worktree
        </p>
        <p className="wrap-anywhere text-muted text-xs">
          <Sentence text={warm.detail || "For the next ticket that starts."} />
        </p>
      </div>
      <p className={warm.status === "unavailable" ? "text-amber" : "text-muted"}>
        {LABELS[warm.status]}
      </p>
    </li>
  );
}
