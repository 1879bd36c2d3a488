// Candidate entities: the union of three recognisers' spans (SNEIT §3.1), plus each hashtag and handle.
import { CapitalisationClass } from "./lexicon.ts";
import { Bio, NerLabel } from "./ner.ts";
import { Pos } from "./parts-of-speech.ts";
import { CaseStyle, type Casing, type Sentence, type Span } from "./sentence.ts";
import { isCapitalised, LetterCase, TokenKind, type Word } from "./vocabulary.ts";

/** The recognisers' output for one token, which the paper calls its labeler features. */
export interface TokenTags {
  /** Identifies the combination of the four discrete tags. */
  id: number;
  pos: number;
  chunk: number;
  nerLabel: number;
  /** The NER CRF's probability that the token is part of an entity. */
  nerProbability: number;
  /** The `Bio` tag from `tagCapitalisedRuns`. */
  capitalisedRunTag: number;
}

/** Longer runs are usually headlines or lists. */
const MAX_NAME_TOKENS = 8;
/** An unknown lower-case word must exceed this `nerProbability` to start or end a run that has a capitalised word. */
const MIN_LOWER_CASE_BOUNDARY_PROBABILITY = 0.85;

/** Words in scripts without letter case are excluded, because the recognisers have no evidence about them. */
const isCasedWord = (word: Word) => word.kind === TokenKind.word && word.case !== LetterCase.none;

/** Whether a name may start or end with this word. */
function isValidBoundary(casing: Casing, { nerProbability }: TokenTags, runHasCapital: boolean): boolean {
  const { word, style, startsSentence } = casing;
  if (word.case === LetterCase.lower) {
    if (word.capitalisationClass >= CapitalisationClass.mixed) return !runHasCapital || word.length > 3;
    if (word.capitalisationClass !== CapitalisationClass.unknown) return false;
    return !runHasCapital || nerProbability > MIN_LOWER_CASE_BOUNDARY_PROBABILITY;
  }
  if (word.capitalisationClass !== CapitalisationClass.functionWord) return true;
  // A capitalised function word needs further evidence: Will Smith, Marine Le Pen, the WHO.
  return nerProbability > 0.5 || (style === CaseStyle.sentence && !startsSentence);
}

/** Removes invalid boundary tokens from both ends of a recogniser's run. Returns undefined if no name remains. */
function trimRun({ words, casings }: Sentence, tags: TokenTags[], runStart: number, runEnd: number): Span | undefined {
  const hasCapital = words.slice(runStart, runEnd).some(isCapitalised);
  const isBoundary = (index: number) =>
    isCasedWord(words[index]) && isValidBoundary(casings[index], tags[index], hasCapital);
  const canStart = (index: number) => words[index].length > 1 && isBoundary(index);
  const canEnd = (index: number) => words[index].kind === TokenKind.number || isBoundary(index);
  let [start, end] = [runStart, runEnd];
  while (start < end && !canStart(start)) start++;
  while (start < end && !canEnd(end - 1)) end--;
  if (start === end || end - start > MAX_NAME_TOKENS) return undefined;
  const first = words[start];
  const isFunctionWord =
    first.capitalisationClass === CapitalisationClass.functionWord && first.case !== LetterCase.upper;
  return end - start === 1 && (first.isGeneric || isFunctionWord) ? undefined : { start, end };
}

/** For each recogniser, a function that returns its `Bio` tag for a token. */
const BIO_TAG_GETTERS: ((tags: TokenTags) => number)[] = [
  ({ nerLabel }) =>
    nerLabel === NerLabel.outside ? Bio.outside : nerLabel === NerLabel.inside ? Bio.inside : Bio.begin,
  ({ pos }) => (pos === Pos.proper ? Bio.inside : Bio.outside),
  ({ capitalisedRunTag }) => capitalisedRunTag,
];

/** Returns distinct token spans, sorted by start and then by end. They may overlap. */
export function findCandidates(sentence: Sentence, tags: TokenTags[]): Span[] {
  const { words, startsLine } = sentence;
  const spans: Span[] = [];
  const addRun = (start: number, end: number) => {
    const span = trimRun(sentence, tags, start, end);
    if (span) spans.push(span);
  };
  // The start of each recogniser's current run, or −1 outside a run.
  const runStarts = [-1, -1, -1];
  for (let index = 0; index < words.length; index++) {
    const { kind } = words[index];
    const isHashtagOrHandle = kind === TokenKind.hashtag || kind === TokenKind.handle;
    const isRetweetedHandle = kind === TokenKind.handle && index > 0 && words[index - 1].text === "RT";
    if (isHashtagOrHandle && !isRetweetedHandle) spans.push({ start: index, end: index + 1 });
    for (let recogniser = 0; recogniser < BIO_TAG_GETTERS.length; recogniser++) {
      const tag = isHashtagOrHandle || kind === TokenKind.url ? Bio.outside : BIO_TAG_GETTERS[recogniser](tags[index]);
      if (runStarts[recogniser] >= 0 && (tag !== Bio.inside || startsLine[index])) {
        addRun(runStarts[recogniser], index);
        runStarts[recogniser] = -1;
      }
      if (runStarts[recogniser] < 0 && tag !== Bio.outside) runStarts[recogniser] = index;
    }
  }
  for (const start of runStarts) if (start >= 0) addRun(start, words.length);
  spans.sort((a, b) => a.start - b.start || a.end - b.end);
  return spans.filter(
    ({ start, end }, index) => index === 0 || start !== spans[index - 1].start || end !== spans[index - 1].end,
  );
}
