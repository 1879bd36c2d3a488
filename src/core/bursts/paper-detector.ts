// The paper preset's burst detector.
import { sigmoid } from "../math.ts";
import { PAPER_PARAMETERS } from "../parameters.ts";
import { isBurstyOnDay } from "./automaton.ts";
import type { History } from "./history.ts";
import type { BurstDetector } from "./statistics.ts";

/**
 * Equations 3 and 4: sigmoid(slope × (f − E − σ) / σ), where E = N P, σ = √(N P (1 − P)), and P is the mean of f / N
 * over the days on which the term occurs.
 */
function computeBurstyProbability(counts: Float64Array, { days, targetIndex }: History): number {
  let shareSum = 0;
  let occurrenceDayCount = 0;
  for (let day = 0; day < counts.length; day++) {
    shareSum += counts[day] / days[day].posts;
    if (counts[day] > 0) occurrenceDayCount++;
  }
  const meanShare = shareSum / occurrenceDayCount;
  const expected = days[targetIndex].posts * meanShare;
  const deviation = Math.sqrt(expected * (1 - meanShare));
  const excess = counts[targetIndex] - expected - deviation;
  return deviation > 0 ? sigmoid((PAPER_PARAMETERS.burstinessSlope * excess) / deviation) : 0;
}

/** Creates a detector in which μ0 is the term's mean count over the window. */
export function createPaperDetector(history: History): BurstDetector {
  const normalMeans = new Float64Array(history.days.length);
  return (term, counts, statistics) => {
    let total = 0;
    for (let day = 0; day < counts.length; day++) total += counts[day];
    const mean = total / counts.length;
    for (let day = 0; day < counts.length; day++) normalMeans[day] = mean;
    if (!isBurstyOnDay(history.targetIndex, counts, normalMeans)) return false;
    statistics.expected[term] = mean;
    statistics.burstiness[term] = computeBurstyProbability(counts, history);
    return true;
  };
}
