// Cross-validation of the linker. The result's property names are the JSON output of `evaluate linking`.
import { hasGoldCandidate, type LinkingExample } from "./query.ts";
import { type DumpLinkExample, splitByMention, splitByPage, subtractHeldOutCounts, trainLinker } from "./training.ts";
import { chooseArticle, type TweetLinker } from "./tweet-linker.ts";

export interface LinkMetrics {
  /** The number of predicted links. */
  linked: number;
  /** The number of correct links. */
  right: number;
  /** `right` / `linked`. A link for a mention that has no article is incorrect. */
  precision: number;
  /** `right` / the number of mentions that have an article, whether or not it is a candidate. */
  recall: number;
  f: number;
  /** F1 over only the mentions that have at least one candidate. */
  fWithCandidates: number;
}

interface LinkEvaluation {
  mentions: number;
  withArticle: number;
  withCandidates: number;
  /** The number of mentions whose article is a candidate: the upper bound on `right`. */
  reachable: number;
  /** Always predicts the first candidate, which in an index is the most common target. */
  baseline: LinkMetrics;
  linker: LinkMetrics;
}

const countWithArticle = (examples: LinkingExample[]) => examples.filter(({ gold }) => gold !== null).length;

function evaluateFolds(folds: { linker: TweetLinker; testSet: LinkingExample[] }[]): LinkEvaluation {
  const examples = folds.flatMap(({ testSet }) => testSet);
  const examplesWithCandidates = examples.filter(({ candidates }) => candidates.length > 0);
  const withArticle = countWithArticle(examples);
  const computeMetrics = (predictions: (string | null)[]): LinkMetrics => {
    const linkedCount = predictions.filter((title) => title !== null).length;
    const correctCount = predictions.filter((title, index) => title !== null && title === examples[index].gold).length;
    const computeRatio = (denominator: number) => (correctCount > 0 ? correctCount / denominator : 0);
    return {
      linked: linkedCount,
      right: correctCount,
      precision: computeRatio(linkedCount),
      recall: computeRatio(withArticle),
      f: computeRatio((linkedCount + withArticle) / 2),
      fWithCandidates: computeRatio((linkedCount + countWithArticle(examplesWithCandidates)) / 2),
    };
  };
  return {
    mentions: examples.length,
    withArticle,
    withCandidates: examplesWithCandidates.length,
    reachable: examples.filter(hasGoldCandidate).length,
    baseline: computeMetrics(examples.map(({ candidates }) => candidates[0]?.title ?? null)),
    linker: computeMetrics(
      folds.flatMap(({ linker, testSet }) => testSet.map((example) => chooseArticle(linker, example))),
    ),
  };
}

/** Splits by page. The links of a test fold are excluded from both the index counts and the training set. */
export function evaluateOnLinks(links: DumpLinkExample[], foldCount: number): LinkEvaluation {
  return evaluateFolds(
    splitByPage(links, foldCount).map(({ heldOut, remaining }) => {
      const adjustCounts = subtractHeldOutCounts(heldOut);
      return { linker: trainLinker(remaining.map(adjustCounts), []), testSet: heldOut.map(adjustCounts) };
    }),
  );
}

/** Splits by mention, so that no test mention has a label in the training set. Every fold also trains on `links`. */
export function evaluateOnPosts(posts: LinkingExample[], links: DumpLinkExample[], foldCount: number): LinkEvaluation {
  return evaluateFolds(
    splitByMention(posts, foldCount).map(({ heldOut, remaining }) => ({
      linker: trainLinker(links, remaining),
      testSet: heldOut,
    })),
  );
}
