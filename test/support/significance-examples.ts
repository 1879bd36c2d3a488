import { addDays } from "../../src/core/dates.ts";
import { createSeededRandom } from "../../src/core/random.ts";
import { HYPERPARAMETER_GRID } from "../../src/core/significance/train.ts";

/** A tenth of the grid, for tests that are not about tuning. */
export const SMALL_GRID = HYPERPARAMETER_GRID.filter((_, index) => index % 10 === 0);

/** An example is significant if both DF and UDF exceed a threshold. NOISE is independent of the class. */
export function generateExamples(count: number, seed = 1) {
  const random = createSeededRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    const features = { DF: random() ** 3, UDF: random(), NOISE: random() };
    return { date: addDays("2024-01-01", index % 25), features, significant: features.DF > 0.05 && features.UDF > 0.4 };
  });
}
