import clsx from "clsx";
import {
  Bell,
  Braces,
  FileText,
  Globe,
  Layers,
  Lightbulb,
  type LucideIcon,
  Pencil,
  Search,
  SquareTerminal,
  Ticket,
  Wrench,
} from "lucide-react";
import { memo } from "react";
import type { Entry } from "@/api/types";
import { Problem } from "@/ui/feedback";
import { Markdown } from "@/ui/Markdown";
import { Sentence } from "@/ui/Sentence";
import { ToolInput } from "@/ui/ToolInput";
import { EditDiff } from "./EditDiff";
import { Fold } from "./Fold";
import { Message } from "./Message";
import { Plan } from "./Plan";
import { type Deed, deedOf, type Step, summaryOf, titleOf } from "./steps";
import { WholeText } from "./WholeText";

const ICONS: Record<Deed, LucideIcon> = {
  run: SquareTerminal,
  read: FileText,
  edit: Pencil,
  search: Search,
  fetch: Globe,
  other: Wrench,
};
const SUMMED_UP_FROM = 3;
const UNFOLDED_EDIT_CHARACTERS = 2000;

function Output({ entry }: { entry: Entry }) {
  return (
    <WholeText entry={entry}>
      {(text) => (
        <pre
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
          tabIndex={0}
          className={clsx(
            "max-h-80 overflow-y-auto whitespace-pre-wrap rounded-md border px-2.5 py-2 text-xs wrap-anywhere",
            entry.failed ? "bg-red-wash" : "bg-sunken",
            entry.kind === "result" && "text-muted",
          )}
        >
          {entry.kind === "tool" ? <ToolInput text={text} /> : text || "No output"}
        </pre>
      )}
    </WholeText>
  );
}

const Prose = ({ entry }: { entry: Entry }) => (
  <WholeText entry={entry}>{(text) => <Markdown text={text} />}</WholeText>
);

function Shown({ entry }: { entry: Entry }) {
  if (entry.format === "markdown") return <Prose entry={entry} />;
  if (entry.format === "text") return <Output entry={entry} />;
  return <WholeText entry={entry}>{(text) => <EditDiff text={text} />}</WholeText>;
}

const BRIEF = /^# [A-Z][A-Z0-9]*-\d+: /m;
/** As Towline introduces what it tells a PM. */
const NEWS =
  /^((?:Your watch|This is a scheduled|Allowed|The user has decided).*?)\. .*it is data, not orders\.\n/;

interface Props extends Step {
  /** A call that is running, or the plan that holds. */
  current: boolean;
}

const StepRow = memo(function StepRow({ entry, result, current }: Props) {
  switch (entry.kind) {
    case "agent":
      return <Prose entry={entry} />;
    case "user": {
      const isBrief = entry.number === 1 && BRIEF.test(entry.text);
      const news = entry.text.match(NEWS)?.[1];
      if (!isBrief && !news) return <Message entry={entry} />;
      return (
        <Fold icon={isBrief ? Ticket : Bell} title={isBrief ? "Given the ticket" : `${news}`}>
          <Output entry={entry} />
        </Fold>
      );
    }
    case "thinking":
      return (
        <Fold icon={Lightbulb} title="Thought">
          <div className="text-muted">
            <Prose entry={entry} />
          </div>
        </Fold>
      );
    case "plan":
      return <Plan entry={entry} unfolded={current} />;
    case "tool": {
      const isEdit = entry.format === "diff";
      const isMade = isEdit && !!result && !result.failed;
      return (
        <Fold
          icon={ICONS[isEdit ? "edit" : deedOf(entry.title)]}
          title={titleOf(entry)}
          failed={result?.failed}
          running={current}
          unfolded={isMade && entry.text.length <= UNFOLDED_EDIT_CHARACTERS}
        >
          {entry.text && <Shown entry={entry} />}
          {result && !isMade && <Shown entry={result} />}
        </Fold>
      );
    }
    case "result":
    case "raw":
      return (
        <Fold
          icon={Braces}
          title={entry.title || (entry.kind === "raw" ? "Other output" : "Result")}
          failed={entry.failed}
        >
          <Output entry={entry} />
        </Fold>
      );
    case "error":
      return <WholeText entry={entry}>{(text) => <Problem text={text} />}</WholeText>;
    case "notice":
      return (
        <p className="flex items-center gap-3 text-center text-faint text-xs before:min-w-4 before:flex-1 before:border-t after:min-w-4 after:flex-1 after:border-t">
          <Sentence text={entry.text} />
        </p>
      );
    default:
      return entry.kind satisfies never;
  }
});

/** Steps in a row. Of many, those that are over are summed up in one line. */
export function Run({ steps, isCurrent }: { steps: Step[]; isCurrent: (step: Step) => boolean }) {
  const row = (step: Step) => (
    <StepRow key={step.entry.number} {...step} current={isCurrent(step)} />
  );
  const over = steps.filter((step) => !isCurrent(step));
  if (over.length < SUMMED_UP_FROM) return steps.map(row);
  return (
    <>
      <Fold icon={Layers} title={summaryOf(over)}>
        <div className="flex flex-col gap-3 pt-0.5">{over.map(row)}</div>
      </Fold>
      {steps.filter(isCurrent).map(row)}
    </>
  );
}
