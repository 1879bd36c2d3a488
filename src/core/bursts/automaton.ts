// The paper's section 3.2.1: a two-state hidden Markov model with Poisson emissions, decoded by Viterbi in log space.
import { PAPER_PARAMETERS } from "../parameters.ts";

const BURST_RATIO = PAPER_PARAMETERS.automaton.burstRatio;
const TRANSITIONS = PAPER_PARAMETERS.automaton.transitions;
const LOG_BURST_RATIO = Math.log(BURST_RATIO);
const LOG_STAY_NORMAL = Math.log(TRANSITIONS.normalToNormal);
const LOG_START_BURST = Math.log(TRANSITIONS.normalToBursty);
const LOG_STAY_BURSTY = Math.log(TRANSITIONS.burstyToBursty);
const LOG_END_BURST = Math.log(TRANSITIONS.burstyToNormal);

/** e = ln p(f | μ1) − ln p(f | μ0) = f ln r − (r − 1) μ0, where r = μ1 / μ0. Paths differ only by this ratio. */
const getEmissionLogRatio = (count: number, mean: number) => count * LOG_BURST_RATIO - (BURST_RATIO - 1) * mean;

/**
 * Whether the most likely state sequence is bursty at `targetIndex`. `normalMeans` has each day's μ0. The best path
 * through a state is its best prefix plus its best suffix, so no backpointers are needed. Both recursions keep only
 * the bursty state's log-likelihood minus the normal state's.
 */
export function isBurstyOnDay(targetIndex: number, counts: Float64Array, normalMeans: Float64Array): boolean {
  // α(t) = e(t) + max(ln p01, α(t−1) + ln p11) − max(ln p00, α(t−1) + ln p10)
  let forward = getEmissionLogRatio(counts[0], normalMeans[0]);
  for (let day = 1; day <= targetIndex; day++) {
    const toBursty = Math.max(LOG_START_BURST, forward + LOG_STAY_BURSTY);
    const toNormal = Math.max(LOG_STAY_NORMAL, forward + LOG_END_BURST);
    forward = getEmissionLogRatio(counts[day], normalMeans[day]) + toBursty - toNormal;
  }
  // β(t−1) = max(ln p10, β(t) + e(t) + ln p11) − max(ln p00, β(t) + e(t) + ln p01)
  let backward = 0;
  for (let day = counts.length - 1; day > targetIndex; day--) {
    const next = backward + getEmissionLogRatio(counts[day], normalMeans[day]);
    backward = Math.max(LOG_END_BURST, next + LOG_STAY_BURSTY) - Math.max(LOG_STAY_NORMAL, next + LOG_START_BURST);
  }
  return forward + backward > 0;
}
