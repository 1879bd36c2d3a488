// Formats numbers, lists and suggested commands for messages and tables.
import type { Target } from "../../src/backends/backend.ts";

/** Formats as 1,234,567. Avoids Intl, because loading locale data takes longer than most commands. */
export const formatInteger = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");

export const formatCount = (count: number, noun: string): string =>
  `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Joins the first `maxCount` items, followed by the number omitted. */
export function formatTruncatedList(items: string[], maxCount = 5): string {
  return (
    items.slice(0, maxCount).join(", ") +
    (items.length > maxCount ? ` and ${formatInteger(items.length - maxCount)} more` : "")
  );
}

/** Quotes `text` for a POSIX shell, if it needs quoting. */
export function quoteShellArgument(text: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function formatDollars(amount: number): string {
  return amount < 0.0001 ? "under $0.0001" : `$${amount.toFixed(amount < 1 ? 4 : 2)}`;
}

const BAR_WIDTH = 16;
const PARTIAL_BLOCKS = ["", ..."▏▎▍▌▋▊▉"];

/** Renders a bar of length `value / max`, rounded up so that any positive value is visible. */
export function renderBar(value: number, max: number): string {
  const eighths = Math.ceil((value / (max || 1)) * BAR_WIDTH * 8);
  return "█".repeat(eighths >> 3) + PARTIAL_BLOCKS[eighths & 7];
}

/** Formats a suggested command line, including the --store or --stack option in use. */
export function formatCommand({ store, stack }: Target, args: string): string {
  const targetOption = stack
    ? ` --stack ${quoteShellArgument(stack)}`
    : store
      ? ` --store ${quoteShellArgument(store)}`
      : "";
  return `burstline ${args}${targetOption}`;
}
