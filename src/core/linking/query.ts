// The inputs of entity linking: candidate articles, disambiguation queries and labelled examples.

/** An article that a name may refer to. */
export interface ArticleCandidate {
  title: string;
  /** The number of pages that link to the article with this name as the anchor. */
  linkCount: number;
  /** The number of links to the article with any anchor. */
  inlinkCount: number;
  /** Whether the name is the title of the article or of a redirect to it. */
  isTitleMatch: boolean;
  /** The article's keywords, from `encodeKeywordHashes`. Empty if the dump does not contain the article. */
  keywordHashes: string;
}

/** The index entry of a name. */
export interface Senses {
  /** The number of links with this anchor, including links to pages that are not candidates. */
  linkCount: number;
  /** Sorted by `compareByCommonness`. */
  candidates: ArticleCandidate[];
}

export const NO_SENSES: Senses = { linkCount: 0, candidates: [] };

/** Sorts by descending commonness, the fraction of a name's links that point to the article. */
export const compareByCommonness = (a: ArticleCandidate, b: ArticleCandidate): number =>
  b.linkCount - a.linkCount ||
  Number(b.isTitleMatch) - Number(a.isTitleMatch) ||
  b.inlinkCount - a.inlinkCount ||
  (a.title < b.title ? -1 : 1);

/** A mention in its context, with the articles that it may refer to. */
export interface DisambiguationQuery extends Senses {
  mention: string;
  text: string;
  /** False for a link in a Wikipedia article. */
  isPost: boolean;
}

export interface LinkingExample extends DisambiguationQuery {
  /** The correct title, which may be absent from `candidates`; null if no article is correct. */
  gold: string | null;
}

export const hasGoldCandidate = ({ candidates, gold }: LinkingExample): boolean =>
  candidates.some(({ title }) => title === gold);

/** A link that was sampled from the dump as training data. The property names are serialised. */
export interface SampledLink {
  /** The sequence number of the article that contains the link. */
  page: number;
  mention: string;
  text: string;
  /** The target after redirects; null for a missing page or a disambiguation page. */
  gold: string | null;
}

const CONTEXT_RADIUS_CHARACTERS = 300;

/** Returns the text around the mention at offset `start`. For a post of typical length, that is the whole text. */
export const extractContext = (text: string, start: number): string =>
  text.slice(Math.max(0, start - CONTEXT_RADIUS_CHARACTERS), start + CONTEXT_RADIUS_CHARACTERS);

/** A mention in a post, with the article that a labeller assigned to it. */
export interface LabelledMention {
  mention: string;
  text: string;
  start: number;
  gold: string | null;
  /** Present if the labelled file lists its own candidates. */
  candidateTitles?: string[];
}

/** Builds an example without an index, so all counts are 0. */
export function buildExampleFromCandidateTitles(labelled: LabelledMention): LinkingExample {
  const { mention, text, start, gold, candidateTitles = [] } = labelled;
  const candidates = candidateTitles.map((title) => ({
    title,
    linkCount: 0,
    inlinkCount: 0,
    isTitleMatch: false,
    keywordHashes: "",
  }));
  return { mention, text: extractContext(text, start), isPost: true, gold, linkCount: 0, candidates };
}
