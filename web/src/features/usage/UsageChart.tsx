import clsx from "clsx";
import { useState } from "react";
import type { Schemas } from "@/api/types";
import { formatCompact, formatCost } from "@/lib/format";

export type Measure = "tokens" | "money";
type Day = Schemas["UsageDay"];
type Usage = Day["total"];

const COLORS = ["bg-accent-ink", "bg-violet", "bg-blue", "bg-signal", "bg-green", "bg-faint"];

export const amountOf = (usage: Usage, measure: Measure) =>
  measure === "money" ? usage.cost_usd : usage.input_tokens + usage.output_tokens;

const formatAmount = (amount: number, measure: Measure) =>
  measure === "money" ? formatCost(amount) : formatCompact(amount);

const formatDay = (day: string) =>
  new Date(`${day}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });

/** The next of 1, 2, 4, 6, 8 and 10 times a power of ten, so that its half is round too. */
function roundUp(amount: number): number {
  const power = 10 ** Math.floor(Math.log10(amount));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= amount) ?? 10);
}

interface Props {
  days: Day[];
  measure: Measure;
  /** The day's budget, if it is in this measure. */
  budget: number | null;
  labelOf: (agent: string) => string;
}

export function UsageChart({ days, measure, budget, labelOf }: Props) {
  const [pointed, point] = useState<Day | null>(null);
  const agents = [...new Set(days.flatMap((day) => Object.keys(day.by_agent)))].sort();
  const spent = (day: Day, agent: string) => {
    const usage = day.by_agent[agent];
    return usage ? amountOf(usage, measure) : 0;
  };
  const most = Math.max(...days.map((day) => amountOf(day.total, measure)), budget ?? 0);
  const top = roundUp(Math.max(most, measure === "money" ? 0.02 : 2));
  const share = (amount: number) => `${(100 * amount) / top}%`;
  const colorOf = (agent: string) => COLORS[Math.min(agents.indexOf(agent), COLORS.length - 1)];
  const described = pointed ? [pointed] : days;
  const dates = [days[0], days[days.length >> 1], days.at(-1)].map((day) => day?.day ?? "");
  return (
    <figure className="flex flex-col gap-5 rounded-xl border bg-raised p-4 shadow-card">
      <figcaption className="flex flex-wrap gap-x-4 gap-y-1 text-muted text-xs tabular-nums">
        <span className="min-w-16 font-medium text-ink">
          {pointed ? formatDay(pointed.day) : `${days.length} days`}
        </span>
        {agents.map((agent) => (
          <span key={agent} className="flex items-center gap-1.5">
            <span className={clsx("size-2 rounded-xs", colorOf(agent))} />
            {labelOf(agent)}
            <span className="text-ink">
              {formatAmount(
                described.reduce((sum, day) => sum + spent(day, agent), 0),
                measure,
              )}
            </span>
          </span>
        ))}
      </figcaption>
      <div className="pl-12 text-2xs text-faint tabular-nums">
        <div className="relative h-48">
          {[0, top / 2, top].map((amount) => (
            <div
              key={amount}
              className="absolute inset-x-0 border-t"
              style={{ bottom: share(amount) }}
            >
              <span className="absolute right-full mr-2 -translate-y-1/2">
                {formatAmount(amount, measure)}
              </span>
            </div>
          ))}
          <ul
            aria-label="Usage by day"
            className="relative flex h-full"
            onPointerLeave={({ pointerType }) => pointerType === "mouse" && point(null)}
          >
            {days.map((day) => (
              <li
                key={day.day}
                aria-label={`${formatDay(day.day)}: ${formatAmount(amountOf(day.total, measure), measure)}`}
                onPointerEnter={() => point(day)}
                className={clsx(
                  "flex min-w-0 flex-1 flex-col-reverse items-center",
                  pointed?.day === day.day && "bg-hover",
                )}
              >
                {agents
                  .filter((agent) => spent(day, agent) > 0)
                  .map((agent) => (
                    <span
                      key={agent}
                      className={clsx("min-h-px w-2/3 max-w-10 last:rounded-t-xs", colorOf(agent))}
                      style={{ height: share(spent(day, agent)) }}
                    />
                  ))}
              </li>
            ))}
          </ul>
          {budget && (
            <div
              className="pointer-events-none absolute inset-x-0 border-amber border-b border-dashed text-amber"
              style={{ bottom: share(budget) }}
            >
              Budget
            </div>
          )}
        </div>
        <div aria-hidden className="mt-1.5 flex justify-between">
          {dates.map((day) => (
            <span key={day}>{formatDay(day)}</span>
          ))}
        </div>
      </div>
    </figure>
  );
}
