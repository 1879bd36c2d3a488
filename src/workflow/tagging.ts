// The stages that tag a day's entities and store its events: TagPosts for each shard, then TagEntities.

import { version } from "../../package.json";
import { computeOffsets, getJaggedRow } from "../core/collections/sparse.ts";
import type { DetectionResult, ScoredCandidate, TaggedPost } from "../core/event.ts";
import { buildEvent, listCitedPosts } from "../core/events/build-event.ts";
import type { PlannedDay } from "../core/planning.ts";
import { type LinkShare, toPublicPost } from "../core/posts/links.ts";
import type { PostRef } from "../core/posts/post.ts";
import { PRESETS } from "../core/presets.ts";
import { createStoryProfiler } from "../core/stories/profile.ts";
import { normaliseTerm } from "../core/text/normalise.ts";
import type { DayResult } from "../storage/days/day-records.ts";
import { writeGeneration } from "../storage/days/generation.ts";
import { buildMembership } from "../storage/days/membership.ts";
import { TaggedPostFileWriter } from "../storage/days/tagged-posts.ts";
import { buildDayWorkKey, buildShardPostFileKey } from "../storage/keys.ts";
import { loadTagger } from "../storage/models/entity-tagger.ts";
import { PooledBuffer } from "../storage/objects/pooled-buffer.ts";
import { writeShardIndex } from "../storage/posts/post-index.ts";
import { decodePosts, readShardBytes } from "../storage/posts/post-reader.ts";
import { AUTHOR_HASH, ID_HASH, PostRecords } from "../storage/posts/records.ts";
import {
  readMemberOffsets,
  readShardEventPosts,
  type ShardEventPosts,
  scoredCandidatesCodec,
  writeShardEventPosts,
} from "../storage/runs/intermediates.ts";
import { Journal } from "../storage/runs/journal.ts";
import { type Plan, readPlannedDay } from "../storage/runs/plan.ts";
import { openLinker } from "../wikipedia/linker.ts";
import type { DayInput, Services, ShardInput } from "./task.ts";

/**
 * Indexes one shard for search, and reads what the day's events need from it: their members' keys and links, and the posts that they cite. Tags
 * and links the entities in those posts or, if the `tagging` setting is "all", in all of the shard's posts.
 */
export async function tagPosts(input: ShardInput, { objects }: Services) {
  const { plan, day } = await readPlannedDay(objects, input);
  const { candidates } = await scoredCandidatesCodec.read(objects, buildDayWorkKey(input, "scored"));
  const citedRefs = candidates.flatMap(listCitedPosts);
  const citedOffsets = new Set(citedRefs.flatMap(([shard, offset]) => (shard === input.shard ? offset : [])));
  const tagsAllPosts = plan.settings.tagging === "all";

  const buffer = new PooledBuffer();
  const shardBytes = await readShardBytes(objects, day, input.shard, buffer);
  await writeShardIndex(objects, input, day, input.shard, shardBytes);
  const records = new PostRecords(shardBytes.bytes);
  const memberOffsets = await readMemberOffsets(objects, input);
  const firstRow = input.shard * candidates.length;
  const members = readMembers(
    records,
    candidates.map((_, row) => getJaggedRow(memberOffsets, firstRow + row)),
  );
  const posts = decodeSelectedPosts(records, day, tagsAllPosts ? undefined : citedOffsets);
  buffer.release();

  const tagger = await loadTagger(objects, plan.models.salience);
  const entries = posts.map(([offset, post]): [number, TaggedPost] => [
    offset,
    { ...toPublicPost(post), entities: tagger.tag(post.text) },
  ]);
  const taggedPosts = entries.map(([, post]) => post);
  if (plan.models.wiki !== null) await (await openLinker(objects, plan.models.wiki)).linkMentions(taggedPosts);

  if (tagsAllPosts) {
    const postFile = new TaggedPostFileWriter();
    postFile.add(taggedPosts.filter(({ entities }) => entities.some(({ salient }) => salient)));
    await postFile.write(objects, buildShardPostFileKey(input, input.shard));
  }
  const citedPosts = entries.filter(([offset]) => citedOffsets.has(offset));
  await writeShardEventPosts(objects, input, input.shard, { citedPosts, ...members });
  return {};
}

/** Builds each event from its posts in all shards, and writes the day's events under the run's generation. */
export async function tagEntities(input: DayInput, store: Services) {
  const { objects } = store;
  const { plan, day } = await readPlannedDay(objects, input);
  const result = await scoredCandidatesCodec.read(objects, buildDayWorkKey(input, "scored"));
  const shards = await readShardEventPosts(objects, input, result.candidates.length > 0 ? day.shardCount : 0);
  const postsByShard = shards.map(({ citedPosts }) => new Map(citedPosts));
  const getPost = ([shard, offset]: PostRef) => postsByShard[shard].get(offset) as TaggedPost;

  const buildProfile = createStoryProfiler(plan.settings);
  const events = result.candidates.map((candidate, index) => {
    const linkShares = shards.flatMap((shard) => shard.linkShares[candidate.memberRow]);
    const termKeys = candidate.terms.map((term) => normaliseTerm(term, plan.settings));
    const built = buildEvent(day, index + 1, candidate, getPost, linkShares);
    return { ...built, termKeys, profile: buildProfile(built.event, built.posts) };
  });
  const keysByEvent = result.candidates.map(({ memberRow }) =>
    shards.flatMap(({ memberStarts, memberKeys }) =>
      Array.from(memberKeys.subarray(memberStarts[memberRow], memberStarts[memberRow + 1])),
    ),
  );
  const journal = new Journal(objects, input.run);
  const dayResult = buildDayResult(plan, day, result, await journal.listNames("failures"));
  await writeGeneration(store, dayResult, events, buildMembership(keysByEvent));
  await journal.write("detected", day.date, null);
  return {};
}

/** The keys of the records in each of `offsetLists`, and the links that they share. */
function readMembers(records: PostRecords, offsetLists: Uint32Array[]): Omit<ShardEventPosts, "citedPosts"> {
  const memberStarts = computeOffsets(offsetLists.map(({ length }) => length));
  const memberKeys = new Float64Array(memberStarts[offsetLists.length]);
  const linkShares = offsetLists.map((offsets, row) => {
    const shares: LinkShare[] = [];
    for (let index = 0; index < offsets.length; index++) {
      const key = records.computePostKey(offsets[index]);
      memberKeys[memberStarts[row] + index] = key;
      const author = records.readField(offsets[index], AUTHOR_HASH) || key;
      for (const link of records.listLinks(offsets[index])) shares.push([link, author]);
    }
    return shares;
  });
  return { memberStarts, memberKeys, linkShares };
}

/** Decodes the shard's posts at `offsets`, or all of them, each with its record offset. */
function decodeSelectedPosts(records: PostRecords, day: PlannedDay, offsets?: Set<number>) {
  // Select by id hash first: whether an id must be qualified depends on the other records that have it.
  const idHashes = offsets && new Set(Array.from(offsets, (offset) => records.readField(offset, ID_HASH)));
  return [...decodePosts(records, day, idHashes)].filter(([offset]) => !offsets || offsets.has(offset));
}

function buildDayResult(
  plan: Plan,
  day: PlannedDay,
  detectionResult: DetectionResult<ScoredCandidate>,
  failedDates: string[],
): DayResult {
  const { settings, models } = plan;
  const { candidates, ...summary } = detectionResult;
  // A failed day may be missing from this day's history. An empty `basis` makes the result stale.
  const lacksHistory = PRESETS[plan.settings.preset]
    .selectWindow(day.date, plan.days)
    .some(({ date }) => failedDates.includes(date));
  return {
    date: day.date,
    timezone: plan.settings.timezone,
    generation: plan.generation,
    ...summary,
    eventCount: candidates.length,
    significantCount: candidates.filter(({ significant }) => significant).length,
    taggedShards: plan.settings.tagging === "all" ? day.shardCount : 0,
    hasMembership: true,
    provenance: {
      release: version,
      methodVersion: PRESETS[settings.preset].version,
      settings: { ...settings, mutedTerms: settings.mutedTerms.length, mutedAuthors: settings.mutedAuthors.length },
      models,
    },
    fingerprint: day.fingerprint,
    input: day.input,
    purges: day.purges,
    deletions: day.deletions,
    deletedPostCount: day.deletedPostCount,
    basis: lacksHistory ? "" : plan.bases[day.date],
  };
}
