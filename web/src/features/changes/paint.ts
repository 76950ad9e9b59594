import { diffArrays } from "diff";
import type { Highlighter, Token } from "@/ui/highlight/highlighter";
import { type Line, pairUp } from "./patch";

export interface Piece extends Token {
  changed?: boolean;
}

type Span = [from: number, to: number];

const WORDS = /[\p{L}\p{N}_]+|\s+|./gsu;
const LONGEST_COMPARED = 1000;
const MOST_EDITS = 60;
/** Lines that share less are not one line edited, and marking their words is only noise. */
const LEAST_ALIKE = 0.4;
/** So that a hunk of thousands of lines does not hold up a frame. */
const LINES_AT_ONCE = 200;

/** The parts of each line that the other lacks. Nothing for lines that are too unlike. */
export function changedWords(old: string, now: string): [Span[], Span[]] | undefined {
  if (Math.max(old.length, now.length) > LONGEST_COMPARED) return;
  const words = (text: string): string[] => text.match(WORDS) ?? [];
  const parts = diffArrays(words(old), words(now), { maxEditLength: MOST_EDITS }) ?? [];
  const spansOf = (other: "added" | "removed") => {
    const spans: Span[] = [];
    let at = 0;
    for (const part of parts.filter((one) => !one[other])) {
      const end = at + part.value.join("").length;
      const last = spans.at(-1);
      if (part.added || part.removed) {
        if (last && at - last[1] <= 1) last[1] = end;
        else spans.push([at, end]);
      }
      at = end;
    }
    return spans;
  };
  const kept = parts.flatMap((part) => (part.added || part.removed ? [] : part.value));
  const ink = (text: string) => text.replace(/\s/g, "").length;
  if (ink(kept.join("")) < LEAST_ALIKE * Math.min(ink(old), ink(now)) || !parts.length) return;
  return [spansOf("added"), spansOf("removed")];
}

/** Cuts the tokens where the spans begin and end. */
function withSpans(tokens: Token[], spans: Span[]): Piece[] {
  let at = 0;
  return tokens.flatMap(({ text, className }) => {
    const [start, end] = [at, at + text.length];
    at = end;
    const cuts = [start, ...spans.flat().filter((cut) => cut > start && cut < end)];
    return cuts.map((from, index) => ({
      text: text.slice(from - start, (cuts[index + 1] ?? end) - start),
      className,
      changed: spans.some((span) => span[0] <= from && from < span[1]),
    }));
  });
}

/** Lines that follow each other. Their colours are worked out when they are first drawn. */
export class Stretch {
  private partners: Map<Line, Line> | undefined;
  private readonly tokens = new Map<Line, Token[] | undefined>();

  constructor(readonly lines: Line[]) {}

  /** The line that a changed line replaces, or is replaced by. */
  partnerOf(line: Line): Line | undefined {
    this.partners ??= new Map(
      pairUp(this.lines).flatMap(([old, now]) =>
        old && now && old !== now ? ([[old, now] as const, [now, old] as const] as const) : [],
      ),
    );
    return this.partners.get(line);
  }

  paint(line: Line, highlight: Highlighter | undefined): Piece[] {
    if (highlight && !this.tokens.has(line)) this.highlightAround(line, highlight);
    const tokens = this.tokens.get(line) ?? [{ text: line.text }];
    const other = this.partnerOf(line)?.text;
    if (other === undefined) return tokens;
    const spans =
      line.kind === "removed"
        ? changedWords(line.text, other)?.[0]
        : changedWords(other, line.text)?.[1];
    return spans ? withSpans(tokens, spans) : tokens;
  }

  /** Each side is highlighted as one text, so that a string or a comment can span lines. */
  private highlightAround(line: Line, highlight: Highlighter): void {
    const from = Math.floor(this.lines.indexOf(line) / LINES_AT_ONCE) * LINES_AT_ONCE;
    const near = this.lines.slice(from, from + LINES_AT_ONCE);
    const other = line.kind === "removed" ? "added" : "removed";
    const side = near.filter(({ kind }) => kind !== other);
    const found = highlight(side.map(({ text }) => text).join("\n"));
    for (const [index, one] of side.entries()) this.tokens.set(one, found?.[index]);
  }
}
