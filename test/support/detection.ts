// Runs the five detection tasks over stored posts, in the workflow's order.

import { task as cluster } from "../../functions/cluster.ts";
import { task as countTerms } from "../../functions/count-terms.ts";
import { task as markBursts } from "../../functions/mark-bursts.ts";
import { task as mergeCounts } from "../../functions/merge-counts.ts";
import { task as similarity } from "../../functions/similarity.ts";
import { getJaggedRow } from "../../src/core/collections/sparse.ts";
import { groupSegmentsByDay } from "../../src/core/planning.ts";
import { DEFAULT_SETTINGS } from "../../src/core/settings.ts";
import { burstsCodec } from "../../src/storage/days/generation.ts";
import { buildBurstsKey, buildDayWorkKey } from "../../src/storage/keys.ts";
import { readShardRecords } from "../../src/storage/posts/post-reader.ts";
import { listSegments } from "../../src/storage/posts/segments.ts";
import { candidatesCodec, readMemberOffsets } from "../../src/storage/runs/intermediates.ts";
import { writePlan } from "../../src/storage/runs/plan.ts";
import { listIndices } from "../../src/workflow/task.ts";

let planCount = 0;

/** Writes a plan for all stored days, and returns functions that count and detect one of them. */
export async function planRun(objects, settingOverrides = {}, models = {}) {
  const settings = { ...DEFAULT_SETTINGS, ...settingOverrides };
  const days = groupSegmentsByDay(await listSegments(objects), settings);
  const run = { run: "test", generation: `generation-${++planCount}` };
  const modelVersions = { significance: null, salience: null, wiki: null, ...models };
  await writePlan(objects, run.run, { ...run, settings, models: modelVersions, days, bases: {} });
  const services = { objects };

  async function countDay({ date, shardCount }) {
    for (const shard of listIndices(shardCount)) await countTerms({ ...run, date, shard }, services);
    await mergeCounts({ ...run, date }, services);
  }

  async function detectDay(day) {
    const task = { ...run, date: day.date };
    const { termShards } = await markBursts(task, services);
    for (const shard of termShards) await similarity({ ...task, shard }, services);
    await cluster(task, services);
    const result = await candidatesCodec.read(objects, buildDayWorkKey(task, "candidates"));
    const shards = await Promise.all(listIndices(day.shardCount).map((shard) => readShardRecords(objects, day, shard)));
    const readPost = ([shard, recordOffset]) => shards[shard].readPost(recordOffset);
    const candidates = result.candidates.map((candidate) => ({
      ...candidate,
      posts: candidate.posts.map(readPost),
      firstPost: candidate.firstPost && readPost(candidate.firstPost),
      developments: candidate.developments?.map(({ headline, ...rest }) => ({ ...rest, headline: readPost(headline) })),
    }));
    const memberOffsets = await readMemberOffsets(objects, task);
    const memberIds = candidates.map(({ memberRow }) =>
      shards.flatMap((records, shard) =>
        Array.from(
          getJaggedRow(memberOffsets, shard * candidates.length + memberRow),
          (offset) => records.readPost(offset).id,
        ),
      ),
    );
    const bursts = await burstsCodec.readAll(objects, buildBurstsKey(day.date, run.generation));
    return { ...result, date: day.date, candidates, memberIds, bursts, termShards };
  }

  return { run, days, countDay, detectDay };
}

/** Returns each day's detection result, with its bursts and its candidates' posts. */
export async function detectAllDays(objects, settingOverrides = {}) {
  const { days, countDay, detectDay } = await planRun(objects, settingOverrides);
  for (const day of days) await countDay(day);
  const results = [];
  for (const day of days) results.push(await detectDay(day));
  return results;
}
