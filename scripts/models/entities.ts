// Trains the four entity models, and writes them to models/.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { getBundledModelPath } from "../../src/bundled-models.ts";
import { trainLexicon } from "../../src/core/entities/lexicon.ts";
import { Recognisers } from "../../src/core/entities/recognisers.ts";
import {
  buildSalienceExample,
  type LabelledPost,
  trainRecognisers,
  trainSalience,
} from "../../src/core/entities/training.ts";
import { crfCodec, lexiconCodec, MODEL_FILES, salienceModelCodec } from "../../src/storage/models/entity-tagger.ts";
import { readAllStreamTexts, readJsonLines, readTaggedTokens } from "./entity-data.ts";

const [dataDirectory] = process.argv.slice(2);
if (!dataDirectory) throw new Error("Usage: tsx scripts/models/entities.ts DATA_DIR");

function writeBundledModel(model: keyof typeof MODEL_FILES, chunks: Uint8Array[]): void {
  const bytes = Buffer.concat(chunks);
  writeFileSync(getBundledModelPath(MODEL_FILES[model]), bytes);
  console.log(`models/${MODEL_FILES[model]}: ${bytes.length} bytes`);
}

const models = trainRecognisers(trainLexicon(readAllStreamTexts(dataDirectory)), {
  pos: readTaggedTokens(dataDirectory, "pos", ["pos/ark-oct27-train", "pos/ark-oct27-dev", "pos/ark-oct27-test"]),
  entities: readTaggedTokens(dataDirectory, "entity", [
    "entities/btc-train",
    "entities/wnut17-train",
    "entities/wnut17-dev",
  ]),
});
const recognisers = new Recognisers(models);
const posts = readJsonLines<LabelledPost>(join(dataDirectory, "salience/cwc15.jsonl"));
const salience = trainSalience(posts.map((post) => buildSalienceExample(post, recognisers)));

writeBundledModel("lexicon", lexiconCodec.encode(models.lexicon));
writeBundledModel("pos", crfCodec.encode(models.pos));
writeBundledModel("entities", crfCodec.encode(models.entities));
writeBundledModel("salience", salienceModelCodec.encode(salience));
