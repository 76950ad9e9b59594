import { Model } from "@ironcalc/workbook";

const END_MARK = '&"∎"';

/** IronCalc drops whatever follows the first thing that it can read as a formula. */
function isReadWhole(input: string): boolean {
  if (!/^[=+-]/.test(input)) return true;
  const scratch = new Model("Scratch", "en", "UTC", "en");
  try {
    scratch.pauseEvaluation();
    scratch.setUserInput(0, 1, 1, input);
    if (!scratch.getCellContent(0, 1, 1).startsWith("=")) return true;
    scratch.setUserInput(0, 1, 1, input + END_MARK);
    return scratch.getCellContent(0, 1, 1).includes(END_MARK);
  } finally {
    scratch.free();
  }
}

/** IronCalc would take it for a sign and a name. */
const ONE_WORD_BULLET = /^[+-] +\p{L}+\s*$/u;

/** What is a formula only in part, or only by accident, stays text. */
export const keptWhole = (input: string) =>
  isReadWhole(input) && !ONE_WORD_BULLET.test(input) ? input : `'${input}`;

/** A field and what ends it. Quotes that do not enclose all of it are part of its text. */
const FIELD = /(?:"((?:[^"]|"")*)"(?=[\t\r\n]|$))?([^\t\r\n]*)(\t|\r\n?|\n|$)/g;

/** Tab-separated text, such that IronCalc keeps it all: it skips a row of another length. */
export function pastedWhole(text: string): string {
  const rows: string[][] = [];
  let row: string[] = [];
  for (const [all, quoted = "", plain, end] of text.matchAll(FIELD)) {
    if (!all && row.length === 0) break;
    row.push(keptWhole(quoted.replaceAll('""', '"') + plain));
    if (end === "\t") continue;
    rows.push(row);
    row = [];
  }
  const length = rows.reduce((most, one) => Math.max(most, one.length), 0);
  const quote = (field = "") => `"${field.replaceAll('"', '""')}"`;
  return rows.map((one) => Array.from({ length }, (_, at) => quote(one[at])).join("\t")).join("\n");
}
