// Training of the tagger's three CRFs: parts of speech, named entities and salience.
import { type FeatureSink, recordFeatures } from "../crf/model.ts";
import { type CrfExample, trainCrf } from "../crf/training.ts";
import { isLexicalFeature } from "./feature-key.ts";
import { type LexiconModel, openLexicon } from "./lexicon.ts";
import { extractNerFeatures, NER_LABEL_COUNT, NerLabel, parseNerTag } from "./ner.ts";
import { extractPosFeatures, POS_LABEL_COUNT, parseArkTag } from "./parts-of-speech.ts";
import type { RecogniserModels, Recognisers } from "./recognisers.ts";
import { type SalienceModel, SNE_TAGS, type SneTag } from "./salience.ts";
import { extractSalienceFeatures } from "./salience-features.ts";
import { buildSentence, type Sentence } from "./sentence.ts";
import type { Tokens } from "./tokenise.ts";
import { hashBigram, Vocabulary } from "./vocabulary.ts";

/** Makes the models generalise to unseen words. */
const LEXICAL_DROPOUT = { rate: 0.2, appliesTo: isLexicalFeature };

const RECOGNISER_TRAINING_OPTIONS = {
  epochs: 8,
  learningRate: 0.12,
  l2Penalty: 0.7,
  minAbsoluteWeight: 0.06,
  dropout: LEXICAL_DROPOUT,
};

const SALIENCE_TRAINING_OPTIONS = {
  labelCount: SNE_TAGS.length,
  epochs: 8,
  learningRate: 0.06,
  l2Penalty: 3,
  minAbsoluteWeight: 0.01,
  dropout: LEXICAL_DROPOUT,
};

export interface TaggedTokens {
  tokens: string[];
  tags: string[];
}

/** `corpora.pos` has the ARK tags of Gimpel et al., and `corpora.entities` has BIO tags. */
export function trainRecognisers(
  lexicon: LexiconModel,
  corpora: { pos: TaggedTokens[]; entities: TaggedTokens[] },
): RecogniserModels {
  const vocabulary = new Vocabulary(openLexicon(lexicon));
  const trainModel = (
    posts: TaggedTokens[],
    extractFeatures: (sentence: Sentence, sink: FeatureSink) => void,
    parseTag: (tag: string, token: string) => number,
    labelCount: number,
  ) => {
    const examples = posts.map(({ tokens, tags }) => ({
      features: recordFeatures(tokens.length, (sink) => extractFeatures(buildSentence({ tokens }, vocabulary), sink)),
      labels: tags.map((tag, index) => parseTag(tag, tokens[index])),
    }));
    return trainCrf(examples, { ...RECOGNISER_TRAINING_OPTIONS, labelCount });
  };
  // The corpora disagree on whether handles are entities, and `findCandidates` adds handles regardless of their label.
  const parseTagIgnoringHandles = (tag: string, token: string) =>
    token.startsWith("@") ? NerLabel.outside : parseNerTag(tag);
  return {
    lexicon,
    pos: trainModel(corpora.pos, extractPosFeatures, parseArkTag, POS_LABEL_COUNT),
    entities: trainModel(corpora.entities, extractNerFeatures, parseTagIgnoringHandles, NER_LABEL_COUNT),
  };
}

export interface LabelledPost extends Tokens {
  sne: SneTag[];
  /** Cross-validation holds out posts with the same value together. */
  fold?: number | string;
}

export interface SalienceExample extends CrfExample {
  /** This post's contribution to `SalienceModel.names`. */
  nameHashes: number[];
}

export function buildSalienceExample(post: LabelledPost, recognisers: Recognisers): SalienceExample {
  const { tokens, sne } = post;
  const analysis = recognisers.analyse(post);
  return {
    features: recordFeatures(tokens.length, (sink) => extractSalienceFeatures(analysis, sink)),
    labels: sne.map((tag) => SNE_TAGS.indexOf(tag)),
    nameHashes: analysis.words.flatMap((word, index, words) => {
      if (sne[index] === "B-SNE") return word.lowerHash;
      const continuesEntity = sne[index] === "I-SNE" && index > 0 && sne[index - 1] !== "O-SNE";
      return continuesEntity ? hashBigram(words[index - 1], word) : [];
    }),
  };
}

/** With `initialModel`, fine-tunes that model, so that a few dozen examples do not erase what it has learnt. */
export function trainSalience(examples: SalienceExample[], initialModel?: SalienceModel): SalienceModel {
  const names = new Set([...(initialModel?.names ?? []), ...examples.flatMap(({ nameHashes }) => nameHashes)]);
  return { ...trainCrf(examples, SALIENCE_TRAINING_OPTIONS, initialModel), names: Int32Array.from(names).sort() };
}
