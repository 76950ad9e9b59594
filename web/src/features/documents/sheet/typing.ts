import { Model } from "@ironcalc/workbook";

const END_MARK = '&"∎"';

/** IronCalc drops whatever follows the first thing that it can read as a formula. */
export function isReadWhole(input: string): boolean {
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
