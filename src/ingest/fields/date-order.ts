// Infers whether a file's dates are day-first or month-first from the dates that are valid in only one order.
import { InputError } from "../../core/errors.ts";
import type { AmbiguousDate, DateOrder } from "./time.ts";

/**
 * The first date that is valid only day-first (`dmy`), only month-first (`mdy`) and in both orders (`either`). The
 * property names are serialised in ingest checkpoints.
 */
export interface DateOrderEvidence
  extends Partial<Record<"dmy" | "mdy" | "either", { line: number; written: string }>> {
  /** The distinct first numbers and last numbers of the dates that could start with the year. */
  ends?: [number[], number[]];
  /** Whether some date cannot start with the year. */
  endsWithYear?: true;
}

const DATE_ORDER_HINT = "specify --date-order dmy or --date-order mdy";

export function recordAmbiguousDate(
  evidence: DateOrderEvidence,
  { written, proves, ends }: AmbiguousDate,
  line: number,
): void {
  evidence[proves ?? "either"] ??= { line, written };
  if (!ends) {
    evidence.endsWithYear = true;
    return;
  }
  evidence.ends ??= [[], []];
  for (const [index, distinctValues] of evidence.ends.entries())
    if (!distinctValues.includes(ends[index])) distinctValues.push(ends[index]);
}

/**
 * A file has fewer distinct years than days or months, so the end with fewer distinct values is taken to be the year.
 * Equal counts, as in a file of one day, are inconclusive.
 */
function mayStartWithYear({ ends, endsWithYear }: DateOrderEvidence): boolean {
  if (!ends) return false;
  const [firstNumbers, lastNumbers] = ends;
  return lastNumbers.length > firstNumbers.length || (lastNumbers.length === firstNumbers.length && !endsWithYear);
}

/**
 * Returns the only order that is consistent with `evidence`. Throws an InputError if there is none, or more than one.
 */
export function inferDateOrder(evidence: DateOrderEvidence): DateOrder {
  const { dmy, mdy, either } = evidence;
  if (mayStartWithYear(evidence)) {
    const example = dmy ?? mdy ?? either;
    throw new InputError(
      `line ${example?.line}: ${example?.written} could start with the year or end with it; specify --date-order ymd, dmy or mdy`,
    );
  }
  if (dmy && mdy) {
    throw new InputError(
      `line ${dmy.line} puts the day first (${dmy.written}) and line ${mdy.line} the month (${mdy.written}); ${DATE_ORDER_HINT}`,
    );
  }
  if (dmy || mdy) return dmy ? "dmy" : "mdy";
  throw new InputError(
    `line ${either?.line}: ${either?.written} could start with the day or the month; ${DATE_ORDER_HINT}`,
  );
}
