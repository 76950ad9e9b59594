// The first use of Intl loads its data, which the first paint would have to wait for.
export const formatCount = (count: number) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

let collator: Intl.Collator | undefined;

/** With "Phase 2" before "Phase 10". */
export function byName(a: string, b: string): number {
  collator ??= new Intl.Collator(undefined, { numeric: true });
  return collator.compare(a, b);
}

export const formatCompact = (count: number) =>
  count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });

export const plural = (count: number, noun: string) =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export const formatCost = (dollars: number) =>
  dollars > 0 && dollars < 0.01 ? "<$0.01" : `$${dollars.toFixed(2)}`;

export function formatAge(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${plural(Math.floor(minutes / (24 * 60)), "day")} ago`;
}

/** "at 14:30" for today, and with its day for any other. It takes seconds since the epoch. */
export function formatMoment(at: number): string {
  const date = new Date(at * 1000);
  const time = date.toLocaleTimeString(undefined, { timeStyle: "short" });
  if (date.toDateString() === new Date().toDateString()) return `at ${time}`;
  const day = date.toLocaleDateString("en", { weekday: "short", month: "short", day: "numeric" });
  return `on ${day} at ${time}`;
}

export function formatSize(bytes: number): string {
  const scale = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  const amount = bytes / 1000 ** scale;
  return `${amount.toFixed(scale && amount < 10 ? 1 : 0)} ${["B", "KB", "MB", "GB", "TB"][scale]}`;
}

export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  const minutes = Math.floor(whole / 60);
  if (minutes < 60) return `${minutes} min ${whole % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
