import type { FileChange } from "@/api/types";
import { type Note, type Places, placeNotes } from "@/features/review/places";
import { Stretch } from "./paint";
import { type Hunk, type Line, type Pair, pairUp, parsePatch } from "./patch";

const HEADER_PX = 36;
const LINE_PX = 20;
const HUNK_PX = 28;
const NOTICE_PX = 56;
const IMAGES_PX = 260;
const ROWS_PER_BLOCK = 20;
const CONTEXT_LINES = 3;
const HUGE_LINES = 1500;
const HUGE_CHARACTERS = 100_000;
const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i;

/** What the reader has done with a file, and what has been fetched for it. */
export interface FileState {
  open?: boolean;
  unfolded?: boolean;
  /** A deferred patch. Null when even that is too large. */
  patch?: string | null;
  asking?: boolean;
  failure?: string;
  /** All the lines of the file as it is now. */
  whole?: string[];
  /** How many lines are shown at the top and the bottom of the gap before each hunk. */
  shown?: Record<number, [top: number, bottom: number]>;
}

export interface Gap {
  index: number;
  /** Unknown after the last hunk, until the whole file has been fetched. */
  hidden: number | undefined;
}

/** The diff is a flat list of these, of which only those near the view are drawn. */
export type Block = { id: string; file: FileChange; height: number } & (
  | { kind: "file"; open: boolean; notes: number }
  | { kind: "notes"; notes: Note[] }
  | { kind: "folded" | "omitted" | "images" }
  | { kind: "deferred"; state: FileState }
  | { kind: "hunk"; hunk?: Hunk; gap?: Gap; mark?: string; folded?: boolean }
  | { kind: "lines"; stretch: Stretch; rows: Pair[]; all: Line[]; places?: Places }
);

export type BlockOf<Kind> = Block & { kind: Kind };

export interface Layout {
  split: boolean;
  states: ReadonlyMap<string, FileState>;
  viewed: ReadonlySet<string>;
  notes: ReadonlyMap<string, Note[]>;
}

export const isViewed = (file: FileChange, viewed: ReadonlySet<string>) =>
  file.marks.every((mark) => viewed.has(mark));

/** The runner names no hunks of a patch that is too large to send unasked. */
const isHuge = (file: FileChange) =>
  file.added + file.removed > HUGE_LINES ||
  file.patch.length > HUGE_CHARACTERS ||
  (file.omitted === "deferred" && file.marks[0] === file.id);

export const startsFolded = (file: FileChange) => file.generated || isHuge(file);

const UNTOUCHED: FileState = {};

export function blocksOf(files: FileChange[], layout: Layout): Block[] {
  const blocks: Block[] = [];
  for (const file of files) for (const block of cached(file, layout)) blocks.push(block);
  return blocks;
}

// A file that a new reading leaves as it was keeps its identity, and so is laid out once.
const laidOut = new WeakMap<FileChange, { inputs: unknown[]; blocks: Block[] }>();

function cached(file: FileChange, layout: Layout): Block[] {
  const state = layout.states.get(file.id) ?? UNTOUCHED;
  const marked = file.marks.filter((mark) => layout.viewed.has(mark)).join();
  const inputs = [state, marked, layout.split, layout.notes.get(file.path)];
  let held = laidOut.get(file);
  if (!held?.inputs.every((input, index) => input === inputs[index])) {
    held = { inputs, blocks: fileBlocks(file, state, layout) };
    laidOut.set(file, held);
  }
  return held.blocks;
}

const named = (file: FileChange, name: string, height: number) => ({
  id: `${name} ${file.path}`,
  file,
  height,
});

function fileBlocks(file: FileChange, state: FileState, layout: Layout): Block[] {
  const notes = layout.notes.get(file.path) ?? [];
  const open = state.open ?? !isViewed(file, layout.viewed);
  const header: Block = {
    ...named(file, "file", HEADER_PX),
    kind: "file",
    open,
    notes: notes.length,
  };
  if (!open) return [header];
  const unfolded = state.unfolded || notes.some(({ comment }) => comment.start !== null);
  const all: Line[] = [];
  const notice = noticeOn(file, state, unfolded);
  const body = notice ? [notice] : hunkBlocks(file, state, layout, all);
  if (notes.length === 0) return [header, ...body];
  const places = placeNotes(notes, all);
  for (const block of body) if (block.kind === "lines") block.places = places;
  const loose: Block = { ...named(file, "notes", NOTICE_PX), kind: "notes", notes: places.loose };
  return [header, ...(places.loose.length ? [loose] : []), ...body];
}

/** What stands in for a file's lines, if anything does. */
function noticeOn(file: FileChange, state: FileState, unfolded: boolean): Block | undefined {
  const plain = (kind: "folded" | "omitted" | "images", height = NOTICE_PX): Block => ({
    ...named(file, kind, height),
    kind,
  });
  if (file.omitted === "binary" && IMAGE.test(file.path)) return plain("images", IMAGES_PX);
  const isDeferred = file.omitted === "deferred" && state.patch === undefined;
  if (!isDeferred && !(state.patch ?? file.patch)) return plain("omitted");
  if (startsFolded(file) && !unfolded) return plain("folded");
  if (!isDeferred) return;
  const height = Math.max(Math.min(file.added + file.removed, HUGE_LINES) * LINE_PX, NOTICE_PX);
  return { ...named(file, "deferred", height), kind: "deferred", state };
}

/** Collects the lines in `all`, those of viewed hunks too. */
function hunkBlocks(file: FileChange, state: FileState, layout: Layout, all: Line[]): Block[] {
  const blocks: Block[] = [];
  const hunks = parsePatch(state.patch ?? file.patch);
  const addLines = (lines: Line[], folded = false) => {
    for (const line of lines) all.push(line);
    if (folded) return;
    const stretch = new Stretch(lines);
    const pairs = layout.split ? pairUp(lines) : lines.map((line): Pair => [undefined, line]);
    for (let at = 0; at < pairs.length; at += ROWS_PER_BLOCK) {
      const rows = pairs.slice(at, at + ROWS_PER_BLOCK);
      const first = rows[0]?.[0] ?? rows[0]?.[1];
      const name = `${layout.split} ${first?.before} ${first?.after}`;
      blocks.push({
        ...named(file, name, rows.length * LINE_PX),
        kind: "lines",
        stretch,
        rows,
        all,
      });
    }
  };
  const hasMarks = hunks.length > 1 && hunks.length === file.marks.length;
  for (const [index, hunk] of [...hunks, undefined].entries()) {
    const { top, gap, bottom } = between(file, state, hunks, index);
    const mark = hasMarks ? file.marks[index] : undefined;
    const folded = !!mark && layout.viewed.has(mark) && !state.open;
    addLines(top);
    if (gap || mark) {
      blocks.push({
        ...named(file, `hunk ${index}`, HUNK_PX),
        kind: "hunk",
        hunk,
        gap,
        mark,
        folded,
      });
    }
    addLines([...bottom, ...(hunk?.lines ?? [])], folded);
  }
  return blocks;
}

/** The unchanged lines before a hunk, or after the last: those that are shown, and the rest. */
function between(file: FileChange, { whole, shown }: FileState, hunks: Hunk[], index: number) {
  const [previous, hunk] = [hunks[index - 1], hunks[index]];
  const { before, after: from } = previous?.next ?? { before: 1, after: 1 };
  const context = (start: number, end: number) =>
    (whole ?? []).slice(start - 1, end - 1).map((text, at): Line => {
      return { kind: "same", text, before: start + at + before - from, after: start + at };
    });
  const end = hunk ? hunk.first.after : whole && whole.length + 1;
  if (end === undefined) {
    const last = previous?.lines.slice(-CONTEXT_LINES) ?? [];
    const mayGoOn = file.status !== "added" && last.every(({ kind }) => kind === "same");
    return { top: [], gap: mayGoOn ? { index, hidden: undefined } : undefined, bottom: [] };
  }
  const [top, bottom] = shown?.[index] ?? [0, 0];
  const hidden = end - from - top - bottom;
  if (hidden <= 0) return { top: context(from, end), gap: undefined, bottom: [] };
  return {
    top: context(from, from + top),
    gap: { index, hidden },
    bottom: context(end - bottom, end),
  };
}
