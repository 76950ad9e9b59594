import {
  BadgeCheck,
  CircleCheck,
  CircleDashed,
  CircleX,
  CloudOff,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  type LucideIcon,
  MessageSquareWarning,
  TriangleAlert,
} from "lucide-react";
import type { Schemas } from "@/api/types";

export type Badge = Schemas["PullBadge"];
export type Look = [name: string, icon: LucideIcon, color: string];

const STATES: Record<Badge["state"], Look> = {
  opening: ["Opening", GitPullRequestDraft, "text-faint"],
  draft: ["Draft", GitPullRequestDraft, "text-muted"],
  open: ["Open", GitPullRequest, "text-green"],
  merged: ["Merged", GitMerge, "text-violet"],
  closed: ["Closed", GitPullRequestClosed, "text-muted"],
};

export const CHECKS: Partial<Record<Badge["checks"], Look>> = {
  pending: ["CI is running", CircleDashed, "text-amber"],
  passed: ["CI passed", CircleCheck, "text-green"],
  failed: ["CI failed", CircleX, "text-red"],
};

export const VERDICTS: Record<NonNullable<Badge["review"]>, Look> = {
  approved: ["Approved", BadgeCheck, "text-green"],
  changes_requested: ["Changes requested", MessageSquareWarning, "text-amber"],
};

const CONFLICTS: Look = ["Conflicts", TriangleAlert, "text-amber"];
const STALE: Look = ["Stale", CloudOff, "text-amber"];

export const isOpen = ({ state }: Badge) => state === "open" || state === "draft";

export const isOver = ({ state }: Badge) => state === "merged" || state === "closed";

export function Mark({ look: [name, Icon, color], text }: { look: Look; text?: string }) {
  return (
    <span className="inline-flex min-w-0 items-center gap-1">
      <Icon className={color} /> <span className="truncate">{text ?? name}</span>
    </span>
  );
}

/** What there is to know of a pull request at a glance. */
export function Marks({ pull }: { pull: Badge }) {
  const state = STATES[pull.state];
  const number = pull.number ? `#${pull.number}` : "a pull request";
  const whileOpen = [
    CHECKS[pull.checks],
    pull.review && VERDICTS[pull.review],
    pull.conflicts && CONFLICTS,
  ];
  const looks = [...(isOpen(pull) ? whileOpen : []), !!pull.stale && STALE];
  return (
    <>
      <Mark look={state} text={pull.state === "open" ? number : `${state[0]} ${number}`} />
      {looks.map((look) => look && <Mark key={look[0]} look={look} />)}
    </>
  );
}
