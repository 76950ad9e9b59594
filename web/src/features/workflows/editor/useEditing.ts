import { useMemo, useRef, useState } from "react";
import { useDraft } from "@/features/team/useDraft";
import { useVerdict } from "../queries";
import { toToml } from "../toml";
import type { Document, Source, WorkflowDetail } from "../types";

const MOST_UNDONE = 200;
const ONE_EDIT_MS = 1500;

interface Draft {
  source: Source;
  /** The version that it began as. */
  basedOn: number;
}

const textOf = (source: Source) => (typeof source === "string" ? source : toToml(source));

/** Changes to one `field` that follow each other closely are undone as one. */
export type Edit = (document: Document, field?: string) => void;

export type Editing = ReturnType<typeof useEditing>;

/** The unsaved edit of a workflow, which outlasts the page, and what is wrong with it. */
export function useEditing(workflow: WorkflowDetail, asText: boolean) {
  const [draft, setDraft] = useDraft<Draft>(`workflow.${workflow.id}`);
  const [history, setHistory] = useState<Record<"past" | "future", (Draft | null)[]>>({
    past: [],
    future: [],
  });
  const last = useRef({ field: "", at: 0 });
  const source = draft?.source ?? workflow.document;
  const text = useMemo(() => textOf(source), [source]);
  const saved = useMemo(() => toToml(workflow.document), [workflow.document]);
  const verdict = useVerdict(asText ? text : source, workflow.name);
  const parsed = verdict.isCurrent ? verdict.read.data?.document : undefined;

  const replace = (next: Draft | null, field = "") => {
    const goesOn =
      field && field === last.current.field && Date.now() - last.current.at < ONE_EDIT_MS;
    last.current = { field, at: Date.now() };
    if (!goesOn) setHistory({ past: [...history.past, draft].slice(-MOST_UNDONE), future: [] });
    setDraft(next);
  };
  const travel = (from: "past" | "future", to: "past" | "future") => () => {
    if (history[from].length === 0) return;
    last.current.field = "";
    setDraft(history[from].at(-1) ?? null);
    setHistory({ ...history, [from]: history[from].slice(0, -1), [to]: [...history[to], draft] });
  };
  const isChanged = draft !== null && text !== saved;
  const basedOn = isChanged ? draft.basedOn : workflow.revision;

  return {
    source,
    text,
    /** Undefined while a text is being read, and null if it has not the shape of one. */
    document: typeof source === "string" ? parsed : source,
    verdict,
    isChanged,
    basedOn,
    edit: (next: Source, field?: string) => replace({ source: next, basedOn }, field),
    discard: () => replace(null),
    undo: history.past.length > 0 ? travel("past", "future") : undefined,
    redo: history.future.length > 0 ? travel("future", "past") : undefined,
    /** What was typed while `sent` was on its way, and all that undo leads to, build on it. */
    onSaved(sent: Source, revision: number) {
      const moved = (one: Draft | null) => ({
        source: one?.source ?? workflow.document,
        basedOn: revision,
      });
      setHistory({ past: history.past.map(moved), future: history.future.map(moved) });
      setDraft(sent === source ? null : moved(draft));
    },
  };
}
