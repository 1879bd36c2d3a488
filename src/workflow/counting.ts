// The stages that count a day's terms: CountTerms for each shard, then MergeCounts.

import { buildTermCounts, countDayTerms } from "../core/corpus/day-terms.ts";
import { tokeniseShard } from "../core/corpus/tokenise-shard.ts";
import { PRESETS } from "../core/presets.ts";
import { getTokeniserSettings } from "../core/text/tokeniser-settings.ts";
import { PooledBuffer } from "../storage/objects/pooled-buffer.ts";
import { readShardTable } from "../storage/posts/post-reader.ts";
import { readPlannedDay } from "../storage/runs/plan.ts";
import { writeCounts } from "../storage/terms/counts.ts";
import { mergeShards, writeDayTerms, writeShard } from "../storage/terms/shards.ts";
import type { DayInput, Services, ShardInput } from "./task.ts";

/** Tokenises one shard of a day's posts. Later stages use the term ids, and do not tokenise the text again. */
export async function countTerms(input: ShardInput, { objects }: Services) {
  const { plan, day } = await readPlannedDay(objects, input);
  const buffer = new PooledBuffer();
  const posts = await readShardTable(objects, day, input.shard, buffer);
  await writeShard(objects, day, input.shard, tokeniseShard(posts, day, getTokeniserSettings(plan.settings)));
  buffer.release();
  return {};
}

/** Counts a day's terms over all of its shards. The counts are written last, since they mark the day as counted. */
export async function mergeCounts(input: DayInput, { objects }: Services) {
  const { plan, day } = await readPlannedDay(objects, input);
  const { corpus, vocabulary, termIdMaps } = await mergeShards(objects, day);
  const terms = countDayTerms(corpus, vocabulary, PRESETS[plan.settings.preset].countsAuthors);
  await writeDayTerms(objects, day, terms, termIdMaps);
  await writeCounts(objects, day, terms.volume, buildTermCounts(terms));
  return {};
}
