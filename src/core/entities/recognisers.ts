import { mapArray } from "../collections/map-array.ts";
import { ViterbiDecoder } from "../crf/inference.ts";
import type { CrfModel } from "../crf/model.ts";
import { CrfScorer } from "../crf/scorer.ts";
import { findCandidates, type TokenTags } from "./candidates.ts";
import { type LexiconModel, openLexicon } from "./lexicon.ts";
import { decodeNerLabels, extractNerFeatures, NER_LABEL_COUNT, tagCapitalisedRuns } from "./ner.ts";
import { assignChunkTags, CHUNK_LABEL_COUNT, extractPosFeatures } from "./parts-of-speech.ts";
import { buildSentence, type Sentence, type Span } from "./sentence.ts";
import type { Tokens } from "./tokenise.ts";
import { Vocabulary } from "./vocabulary.ts";

export interface RecogniserModels {
  lexicon: LexiconModel;
  pos: CrfModel;
  entities: CrfModel;
}

export interface Analysis extends Sentence {
  tags: TokenTags[];
  /** Token spans, sorted by start. They may overlap. */
  candidates: Span[];
}

/** The stages that precede salience scoring: word lookup, POS tagging, chunking, NER and candidate generation. */
export class Recognisers {
  private readonly vocabulary: Vocabulary;
  private readonly posScorer: CrfScorer;
  private readonly posDecoder: ViterbiDecoder;
  private readonly nerScorer: CrfScorer;

  constructor(models: RecogniserModels) {
    this.vocabulary = new Vocabulary(openLexicon(models.lexicon));
    this.posScorer = new CrfScorer(models.pos);
    this.posDecoder = new ViterbiDecoder(models.pos.labels, models.pos.transitions);
    this.nerScorer = new CrfScorer(models.entities);
  }

  analyse(tokens: Tokens): Analysis {
    const sentence = buildSentence(tokens, this.vocabulary);
    const { words, normalisedWords, casings, style, startsLine } = sentence;
    extractPosFeatures(sentence, this.posScorer.startSequence(words.length));
    extractNerFeatures(sentence, this.nerScorer.startSequence(words.length));
    const posTags = this.posDecoder.decode(this.posScorer.lattice);
    const chunkTags = assignChunkTags(posTags);
    const { labels, probabilities } = decodeNerLabels(this.nerScorer.lattice);
    const runTags = tagCapitalisedRuns(sentence);
    const tags = mapArray(posTags, (pos, index) => ({
      id: ((pos * CHUNK_LABEL_COUNT + chunkTags[index]) * NER_LABEL_COUNT + labels[index]) * 3 + runTags[index],
      pos,
      chunk: chunkTags[index],
      nerLabel: labels[index],
      nerProbability: probabilities[index],
      capitalisedRunTag: runTags[index],
    }));
    return { words, normalisedWords, casings, style, startsLine, tags, candidates: findCandidates(sentence, tags) };
  }
}
