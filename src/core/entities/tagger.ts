import { mapArray } from "../collections/map-array.ts";
import { CrfScorer } from "../crf/scorer.ts";
import type { Mention } from "../event.ts";
import type { Recognisers } from "./recognisers.ts";
import { buildSneTags, type SalienceModel, type ScoredSpan, type SneTag, scoreCandidates } from "./salience.ts";
import { extractSalienceFeatures } from "./salience-features.ts";
import { joinTokens, type Tokenised, type Tokens, tokenise } from "./tokenise.ts";

export interface TaggedText {
  /** For pre-tokenised input, the tokens joined by single spaces. */
  text: string;
  tokens: string[];
  /** One tag for each token. */
  sne: SneTag[];
  entities: Mention[];
}

/** Converts token spans to mentions with character offsets. */
function buildMentions(text: string, { tokens, starts }: Tokenised, spans: ScoredSpan[]): Mention[] {
  return mapArray(spans, (span) => {
    const start = starts[span.start];
    const end = starts[span.end - 1] + tokens[span.end - 1].length;
    const salience = Math.round(span.salience * 1000) / 1000;
    return { name: text.slice(start, end), salience, salient: span.salient, link: null, start, end };
  });
}

function tagSalientSpans({ tokens }: Tokens, spans: ScoredSpan[]): SneTag[] {
  const salientSpans = spans.filter(({ salient }) => salient);
  return buildSneTags(tokens.length, salientSpans);
}

/** Finds a post's named entities and scores their salience, by the SNEIT method (Radhakrishnan et al., 2017). */
export class Tagger {
  private readonly scorer: CrfScorer;
  private readonly labelledHashes: Set<number>;

  constructor(
    private readonly recognisers: Recognisers,
    model: SalienceModel,
  ) {
    this.scorer = new CrfScorer(model);
    this.labelledHashes = new Set(model.names);
  }

  /** Returns every candidate entity, salient or not, in text order and without overlaps. */
  tag(text: string): Mention[] {
    const tokenised = tokenise(text);
    return buildMentions(text, tokenised, this.scoreSpans(tokenised));
  }

  /** Like `tag`, but also returns the tokens and their tags. An array is used as the tokens, unchanged. */
  tagTokens(post: string | string[]): TaggedText {
    const tokenised = typeof post === "string" ? { text: post, ...tokenise(post) } : joinTokens(post);
    const { text, tokens } = tokenised;
    const spans = this.scoreSpans(tokenised);
    return { text, tokens, sne: tagSalientSpans(tokenised, spans), entities: buildMentions(text, tokenised, spans) };
  }

  /** Returns only the tags, for evaluation against labels. */
  predictSneTags(tokens: Tokens): SneTag[] {
    return tagSalientSpans(tokens, this.scoreSpans(tokens));
  }

  private scoreSpans(tokens: Tokens): ScoredSpan[] {
    const analysis = this.recognisers.analyse(tokens);
    if (analysis.candidates.length === 0) return [];
    extractSalienceFeatures(analysis, this.scorer.startSequence(analysis.words.length));
    return scoreCandidates(analysis, this.scorer.lattice, this.labelledHashes);
  }
}
