import { init, Model } from "@ironcalc/workbook";
import { createStore } from "@/lib/store";
import { type Area, areaOf, follow, holds, type Shift } from "./areas";
import { type Effect, effectOf, undoing } from "./effects";
import { keepQuotes } from "./filling";
import { keptWhole, pastedWhole } from "./typing";

export type Change = Effect & { diffs: string };

export interface Mark {
  area: Area;
  colour: string;
}

export interface Selection {
  area: Area;
  tabName: string;
  /** What its first cell shows. */
  shown: string;
}

const ONLY_READS = /^(get|can|is|resolve|copy|cycle|to|setWindow|setTopLeft)/;
const USUAL_ROW_PIXELS = 25;
const CHUNK_BYTES = 0x8000;

let engine: Promise<unknown> | null = null;

/** Harmless to repeat, and tried again after a failure. */
export function loadEngine(): Promise<unknown> {
  engine ??= init().catch((error) => {
    engine = null;
    throw error;
  });
  return engine;
}

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function base64Of(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
    text += String.fromCharCode(...bytes.subarray(at, at + CHUNK_BYTES));
  return btoa(text);
}

export async function unpack(snapshot: string): Promise<Uint8Array> {
  const stream = new Blob([bytesOf(snapshot)]).stream();
  return new Uint8Array(
    await new Response(stream.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer(),
  );
}

export type Copy = ReturnType<typeof createCopy>;

/**
 * The page's own workbook. IronCalc's grid tells nobody of an edit, so it gets a stand-in for its
 * model, which sees every call, and behind which the model can be exchanged.
 */
export function createCopy(bytes: Uint8Array, onChange: (change: Change) => void) {
  let model = Model.from_bytes(bytes, "en");
  let tabs: number[] = [];
  let [done, undone]: [Effect[], Effect[]] = [[], []];
  /** Of the effects that took IronCalc several edits, which are undone and redone together. */
  const editsOf = new WeakMap<Effect, number>();
  let edits = 1;
  const view = { marks: [] as Mark[], size: (): DOMRect | undefined => undefined };

  function selected(): Selection {
    const { sheet, row, column, range } = model.getSelectedView();
    const all = model.getWorksheetsProperties();
    tabs = all.map((one) => one.sheet_id);
    const shown = model.getFormattedCellValue(sheet, row, column);
    return { area: areaOf(tabs[sheet] ?? 0, range), tabName: all[sheet]?.name ?? "", shown };
  }
  const selection = createStore(selected());

  function record(method: string, given: unknown[]): void {
    const diffs = model.flushSendQueue();
    if (diffs.length > 1) {
      const isNew = method !== "undo" && method !== "redo";
      const [from, to] = method === "undo" ? [done, undone] : [undone, done];
      const effect = isNew ? effectOf(model, tabs, method, given) : (from.pop() ?? {});
      to.push(effect);
      if (isNew) undone = [];
      if (isNew) editsOf.set(effect, edits);
      onChange({ ...(method === "undo" ? undoing(effect) : effect), diffs: base64Of(diffs) });
    }
    edits = 1;
    selection.set(selected());
  }

  function computingOnce(change: () => void): void {
    model.pauseEvaluation();
    try {
      change();
    } finally {
      model.resumeEvaluation();
      model.evaluate();
    }
  }

  const retrace = (method: "undo" | "redo", effect: Effect = {}) =>
    computingOnce(() => {
      for (let left = editsOf.get(effect) ?? 1; left; left--) model[method]();
    });

  const instead: Partial<Model> = {
    undo: () => retrace("undo", done.at(-1)),
    redo: () => retrace("redo", undone.at(-1)),
    autoFillRows: (from, to) =>
      computingOnce(() => {
        model.autoFillRows(from, to);
        edits += keepQuotes(model, from, "rows", to);
      }),
    autoFillColumns: (from, to) =>
      computingOnce(() => {
        model.autoFillColumns(from, to);
        edits += keepQuotes(model, from, "columns", to);
      }),
    // As a data bar, a mark is drawn but is no part of the style, which can be copied.
    getCellStyle(sheet, row, column) {
      const look = model.getCellStyle(sheet, row, column);
      const mark = view.marks.find(({ area }) => holds(area, tabs[sheet] ?? 0, row, column));
      if (!mark) return look;
      const colours = { positive_color: mark.colour, negative_color: mark.colour };
      const bar = { ...colours, is_gradient: false, value: 1, axis_position: 0, show_value: true };
      return { ...look, data_bar: bar };
    },
    // The grid takes itself to fill the window, and would let the cursor leave a pane.
    setWindowWidth: (width) => model.setWindowWidth((view.size()?.width ?? width) - 30),
    setWindowHeight: (height) => model.setWindowHeight((view.size()?.height ?? height) - 28),
    // Looking into a cell and leaving it must not overwrite what another has put there since.
    setUserInput(sheet, row, column, input) {
      if (input !== model.getCellContent(sheet, row, column))
        model.setUserInput(sheet, row, column, keptWhole(input));
    },
    pasteCsvText: (area, text) => model.pasteCsvText(area, pastedWhole(text)),
  };

  const forGrid = new Proxy(model, {
    get:
      (_, method: keyof Model & string) =>
      (...given: unknown[]) => {
        try {
          return Reflect.apply(instead[method] ?? model[method], model, given);
        } finally {
          if (!ONLY_READS.test(method)) record(method, given);
        }
      },
  });

  function goTo({ tab, top, left }: Area, from = [top - 3, left - 2]): void {
    if (!tabs.includes(tab)) return;
    model.setSelectedSheet(tabs.indexOf(tab));
    model.setSelectedCell(top, left);
    model.setTopLeftVisibleCell(Math.max(1, from[0] ?? 1), Math.max(1, from[1] ?? 1));
    selection.set(selected());
  }

  return {
    forGrid,
    selection,
    view,
    goTo,
    /** Scrolls the tab in view down or up to it, if need be, and says whether it did. */
    reveal({ tab, top }: Area): boolean {
      const { sheet, top_row, left_column } = model.getSelectedView();
      const fit = Math.floor((view.size()?.height ?? 0) / USUAL_ROW_PIXELS) - 3;
      if (tab !== tabs[sheet] || fit < 1 || (top >= top_row && top < top_row + fit)) return false;
      model.setTopLeftVisibleCell(Math.max(1, top - Math.floor(fit / 2)), left_column);
      return true;
    },
    /** Others' edits, which leave one's own to be undone. */
    apply(diffs: string[]): void {
      computingOnce(() => {
        for (const one of diffs) model.applyExternalDiffs(bytesOf(one));
      });
      selection.set(selected());
    },
    /** The cursor stays on its cell, wherever that has gone. */
    replace(next: Uint8Array, shifts: Shift[]): void {
      const [old, { row, column, top_row, left_column }] = [model, model.getSelectedView()];
      const { tab } = selection.get().area;
      [model, done, undone] = [Model.from_bytes(next, "en"), [], []];
      old.free();
      selection.set(selected());
      const cell = [follow(row, tab, "rows", shifts), follow(column, tab, "columns", shifts)];
      goTo(areaOf(tab, cell), [top_row, left_column]);
    },
  };
}
