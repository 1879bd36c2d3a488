// Hyperparameter search by wrapped progressive sampling (Van den Bosch 2004): evaluates all settings on a small sample,
// then only the best of them on successively larger ones.

/** Returns the score of `setting` on `test` after training on `train`; higher is better. */
export type SettingEvaluator<Setting, Example> = (setting: Setting, train: Example[], test: Example[]) => number;

const INITIAL_SAMPLE_SIZE = 500;
const TEST_TO_TRAIN_RATIO = 0.2;
const MAX_TRAIN_SHARE = 0.8;
const SAMPLE_GROWTH_FACTOR = 1.25;
const SCORE_BIN_COUNT = 10;
const MIN_CANDIDATE_COUNT = 4;
const MIN_EXAMPLES_FOR_SAMPLING = 1000;
const FOLD_COUNT = 4;
const SURVIVAL_RATE_PER_FOLD = 1 / 3;

/**
 * Divides the score range into ten bins, and keeps bins from the best down while the next has at least as many entries.
 */
export function selectTopBins<Setting>(scored: { setting: Setting; score: number }[]) {
  const bestScore = Math.max(...scored.map(({ score }) => score));
  const binWidth = (bestScore - Math.min(...scored.map(({ score }) => score))) / SCORE_BIN_COUNT;
  const getBinIndex = (score: number) =>
    binWidth > 0 ? Math.min(SCORE_BIN_COUNT - 1, Math.floor((bestScore - score) / binWidth)) : 0;
  const binSizes = new Array<number>(SCORE_BIN_COUNT).fill(0);
  for (const { score } of scored) binSizes[getBinIndex(score)]++;
  let lastBinIndex = 0;
  while (binSizes[lastBinIndex + 1] >= binSizes[lastBinIndex]) lastBinIndex++;
  return scored.filter(({ score }) => getBinIndex(score) <= lastBinIndex).sort((a, b) => b.score - a.score);
}

/** For small label sets. Discards the worst two thirds of the settings after each fold, to reduce training time. */
function selectByCrossValidation<Setting, Example>(
  settings: Setting[],
  examples: Example[],
  evaluateSetting: SettingEvaluator<Setting, Example>,
) {
  let candidates = settings.map((setting) => ({ setting, total: 0 }));
  for (let fold = 0; fold < FOLD_COUNT; fold++) {
    const train = examples.filter((_, index) => index % FOLD_COUNT !== fold);
    const test = examples.filter((_, index) => index % FOLD_COUNT === fold);
    candidates = candidates
      .map(({ setting, total }) => ({ setting, total: total + evaluateSetting(setting, train, test) }))
      .sort((a, b) => b.total - a.total)
      .slice(0, Math.max(MIN_CANDIDATE_COUNT, candidates.length * SURVIVAL_RATE_PER_FOLD));
  }
  return candidates[0].setting;
}

/** Returns the setting with the best score. `examples` must be in random order. */
export function selectBestSetting<Setting, Example>(
  settings: Setting[],
  examples: Example[],
  evaluateSetting: SettingEvaluator<Setting, Example>,
): Setting {
  if (examples.length < MIN_EXAMPLES_FOR_SAMPLING) return selectByCrossValidation(settings, examples, evaluateSetting);
  const maxSampleSize = Math.floor(MAX_TRAIN_SHARE * examples.length);
  let candidates = settings;
  for (
    let sampleSize = INITIAL_SAMPLE_SIZE;
    ;
    sampleSize = Math.min(maxSampleSize, Math.ceil(sampleSize * SAMPLE_GROWTH_FACTOR))
  ) {
    const train = examples.slice(0, sampleSize);
    const test = examples.slice(-Math.ceil(sampleSize * TEST_TO_TRAIN_RATIO));
    const scored = candidates.map((setting) => ({ setting, score: evaluateSetting(setting, train, test) }));
    candidates = selectTopBins(scored).map(({ setting }) => setting);
    if (candidates.length < MIN_CANDIDATE_COUNT || sampleSize === maxSampleSize) return candidates[0];
  }
}
