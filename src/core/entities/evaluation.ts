// Precision, recall and F1 of salience tags, and k-fold cross-validation of the salience model.
import { ViterbiDecoder } from "../crf/inference.ts";
import { CrfScorer } from "../crf/scorer.ts";
import { InputError } from "../errors.ts";
import { hashText } from "../hash.ts";
import { toEntityKey } from "./entity-key.ts";
import { FeatureType, getFeatureType } from "./feature-key.ts";
import type { Recognisers } from "./recognisers.ts";
import { type SalienceModel, SNE_TAGS, type SneTag } from "./salience.ts";
import { extractSalienceFeatures } from "./salience-features.ts";
import type { Span } from "./sentence.ts";
import { Tagger } from "./tagger.ts";
import { buildSalienceExample, type LabelledPost, type SalienceExample, trainSalience } from "./training.ts";

interface Metrics {
  precision: number;
  recall: number;
  f: number;
}

/** Token-level metrics for each tag, as in the paper's Table 6, and exact-match metrics for spans. */
export type TaggingMetrics = Record<SneTag | "span", Metrics>;

interface TaggingResult {
  expected: SneTag[];
  predicted: SneTag[];
}

/** A span is a B-SNE and the I-SNEs that follow it. An I-SNE outside such a span is ignored. */
export function decodeSpans(tags: SneTag[]): Span[] {
  const spans: Span[] = [];
  tags.forEach((tag, index) => {
    const previous = spans.at(-1);
    if (tag === "B-SNE") spans.push({ start: index, end: index + 1 });
    else if (tag === "I-SNE" && previous?.end === index) previous.end++;
  });
  return spans;
}

/** Micro-averages over the items that `listPositives` extracts from each tag sequence. */
function computeMetrics(results: TaggingResult[], listPositives: (tags: SneTag[]) => (number | string)[]): Metrics {
  let [truePositiveCount, predictedCount, expectedCount] = [0, 0, 0];
  for (const result of results) {
    const expected = new Set(listPositives(result.expected));
    const predicted = listPositives(result.predicted);
    truePositiveCount += predicted.filter((item) => expected.has(item)).length;
    predictedCount += predicted.length;
    expectedCount += expected.size;
  }
  if (truePositiveCount === 0) return { precision: 0, recall: 0, f: 0 };
  return {
    precision: truePositiveCount / predictedCount,
    recall: truePositiveCount / expectedCount,
    f: (2 * truePositiveCount) / (predictedCount + expectedCount),
  };
}

export function computeTaggingMetrics(results: TaggingResult[]): TaggingMetrics {
  const [outside, begin, inside] = SNE_TAGS.map((positiveTag) =>
    computeMetrics(results, (tags) => tags.flatMap((tag, index) => (tag === positiveTag ? index : []))),
  );
  const span = computeMetrics(results, (tags) => decodeSpans(tags).map(({ start, end }) => `${start} ${end}`));
  return { "B-SNE": begin, "I-SNE": inside, "O-SNE": outside, span };
}

const DEFAULT_FOLD_COUNT = 10;
const MAX_FOLD_COUNT = 20;

/** The feature ablations of the paper's Figure 5. */
export const FEATURE_SETS: Record<string, number[]> = {
  word: [FeatureType.word, FeatureType.spelling],
  POS: [FeatureType.pos],
  chunk: [FeatureType.chunk],
  entity: [FeatureType.entity],
  all: Object.values(FeatureType),
};

/** Hashes the text without "RT", handles and URLs, so that copies of a post are in the same fold. */
function computeDefaultFold({ tokens }: LabelledPost): string {
  const text = tokens.filter((token) => !/^(?:RT$|@|http)/.test(token)).join(" ");
  return String(hashText(toEntityKey(text)) % DEFAULT_FOLD_COUNT);
}

/** Returns each post's fold: its `fold` property, or the default fold if no post has that property. */
function assignFolds(posts: LabelledPost[]): string[] {
  const explicitFolds = posts.flatMap(({ fold }) => (fold === undefined ? [] : String(fold)));
  if (explicitFolds.length > 0 && explicitFolds.length < posts.length) {
    throw new InputError(
      `"fold" is set on only ${explicitFolds.length} of ${posts.length} posts. Set it on all posts or on none.`,
    );
  }
  const folds = explicitFolds.length > 0 ? explicitFolds : posts.map(computeDefaultFold);
  const foldCount = new Set(folds).size;
  if (foldCount < 2) {
    throw new InputError(`Cross-validation needs at least 2 folds, but the posts have ${foldCount}. Label more posts.`);
  }
  if (foldCount > MAX_FOLD_COUNT) {
    throw new InputError(`"fold" has ${foldCount} distinct values. Use at most ${MAX_FOLD_COUNT}.`);
  }
  return folds;
}

type Predictor = (post: LabelledPost) => SneTag[];

/** Tags each post with a model that was trained on the other folds. */
export class CrossValidator {
  private readonly folds: string[];
  private readonly examples: SalienceExample[];

  constructor(
    private readonly posts: LabelledPost[],
    private readonly recognisers: Recognisers,
    private readonly onFoldStart: () => void = () => {},
  ) {
    this.folds = assignFolds(posts);
    this.examples = posts.map((post) => buildSalienceExample(post, recognisers));
  }

  /** Evaluates the complete tagger, including span selection and the salience corrections. */
  evaluateTagger(initialModel?: SalienceModel): TaggingMetrics {
    return this.evaluateFolds(this.examples, (trainingSet) => {
      const tagger = new Tagger(this.recognisers, trainSalience(trainingSet, initialModel));
      return (post) => tagger.predictSneTags(post);
    });
  }

  /**
   * Evaluates the CRF alone on the features of `types`. It decodes by Viterbi, as the paper does, because
   * `scoreCandidates` would also use the recognisers' tags.
   */
  evaluateFeatureTypes(types: number[]): TaggingMetrics {
    const filteredExamples = this.examples.map((example) => ({
      ...example,
      features: example.features.map((keys) => keys.filter((key) => types.includes(getFeatureType(key)))),
    }));
    return this.evaluateFolds(filteredExamples, (trainingSet) => {
      const model = trainSalience(trainingSet);
      const scorer = new CrfScorer(model);
      const decoder = new ViterbiDecoder(model.labels, model.transitions);
      return (post) => {
        extractSalienceFeatures(this.recognisers.analyse(post), scorer.startSequence(post.tokens.length));
        return decoder.decode(scorer.lattice).map((label) => SNE_TAGS[label]);
      };
    });
  }

  private evaluateFolds(examples: SalienceExample[], train: (trainingSet: SalienceExample[]) => Predictor) {
    const { posts, folds } = this;
    const results = [...new Set(folds)].flatMap((fold) => {
      this.onFoldStart();
      const predict = train(examples.filter((_, index) => folds[index] !== fold));
      const testSet = posts.filter((_, index) => folds[index] === fold);
      return testSet.map((post) => ({ expected: post.sne, predicted: predict(post) }));
    });
    return computeTaggingMetrics(results);
  }
}
