import { initSync, Model } from "@ironcalc/wasm";
import engine from "@ironcalc/wasm/wasm_bg.wasm?url&inline";
import { expect, test, vi } from "vitest";
import { createCopy } from "./copy";

vi.mock("@ironcalc/workbook", () => import("@ironcalc/wasm"));
initSync({ module: await (await fetch(engine)).arrayBuffer() });

test("dragging to fill keeps quoted text as text, also for others, and is undone in one step", () => {
  const blank = new Model("Sheet", "en", "UTC", "en").toBytes();
  const other = createCopy(blank, () => {});
  const grid = createCopy(blank, ({ diffs }) => other.apply([diffs])).forGrid;
  const column = (model: Model) =>
    [1, 2, 3, 4, 5, 6].map((row) => model.getFormattedCellValue(0, row, 1));
  grid.setUserInput(0, 3, 1, "'=1+1");
  grid.setUserInput(0, 4, 1, "'007");
  const both = { sheet: 0, row: 3, column: 1, width: 1, height: 2 };
  grid.autoFillRows(both, 1);
  grid.autoFillRows(both, 5);
  const filled = ["=1+1", "007", "=1+1", "007", "=1+1", ""];
  expect([column(grid), column(other.forGrid)]).toEqual([filled, filled]);

  grid.undo();
  grid.undo();
  expect(column(other.forGrid)).toEqual(["", "", "=1+1", "007", "", ""]);
  grid.redo();
  expect(column(other.forGrid)).toEqual(["=1+1", "007", "=1+1", "007", "", ""]);

  grid.autoFillColumns(both, 3);
  expect(other.forGrid.getCellContent(0, 3, 3)).toBe("'=1+1");
});

test("what is a formula only in part is kept whole, as text", () => {
  const grid = createCopy(new Model("Sheet", "en", "UTC", "en").toBytes(), () => {}).forGrid;
  const shown = (input: string) => {
    grid.setUserInput(0, 1, 1, input);
    return grid.getFormattedCellValue(0, 1, 1);
  };
  const texts = ["=2*1,19", "+44 20 7946 0000", "- buy more milk", "- milk"];
  expect(texts.map(shown)).toEqual(texts);
  expect(["=sum(1, 2", "+1+1", "-5"].map(shown)).toEqual(["3", "2", "-5"]);
  expect(shown("-1,234.50")).toBe("-1,234.50");
});

test("pasted text loses no part of a formula, and no row", () => {
  const grid = createCopy(new Model("Sheet", "en", "UTC", "en").toBytes(), () => {}).forGrid;
  grid.setUserInput(0, 6, 1, "below");
  const text = '2\t=A1*1,19\r\n- buy milk\r\n\r\n"=A1*1,19"\t=A1*2\r\n"a\t""b""\nc"\t5" disk\r\n';
  grid.pasteCsvText({ sheet: 0, row: 1, column: 1, width: 1, height: 1 }, text);
  const shown = (row: number) => [1, 2].map((at) => grid.getFormattedCellValue(0, row, at));
  expect([1, 2, 3, 4, 5, 6].map(shown)).toEqual([
    ["2", "=A1*1,19"],
    ["- buy milk", ""],
    ["", ""],
    ["=A1*1,19", "4"],
    ['a\t"b"\nc', '5" disk'],
    ["below", ""],
  ]);
});

test("pasted text keeps the quotes that enclose only a part of a cell", () => {
  const grid = createCopy(new Model("Sheet", "en", "UTC", "en").toBytes(), () => {}).forGrid;
  grid.pasteCsvText({ sheet: 0, row: 1, column: 1, width: 1, height: 1 }, '"Big" box\t"Small"');
  expect([1, 2].map((at) => grid.getFormattedCellValue(0, 1, at))).toEqual(['"Big" box', "Small"]);
});
