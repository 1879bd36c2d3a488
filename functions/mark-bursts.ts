import { pseudoDocuments, sharedPosts } from "../core/clustering/similarity.ts";
import { spellingOf } from "../core/terms/vocabulary.ts";
import { type Burst, burstsFormat, burstsKey } from "../storage/findings.ts";
import { readPlannedDay } from "../storage/plan.ts";
import { markAgainstHistory } from "../storage/terms/history.ts";
import { readDayTerms } from "../storage/terms/shards.ts";
import { termShardCount, writeMarks, writeVectors } from "../storage/terms/work.ts";
import { lambda } from "./shared/lambda.ts";
import { task } from "./shared/task.ts";
import { dayTask, shardNumbers } from "./shared/tasks.ts";

/** Finds a day's bursty terms, and indexes them once for all of the similarity shards. */
export const markBursts = task(dayTask, async (input, { objects }) => {
  const { plan, day } = await readPlannedDay(objects, input);
  const { terms, readCorpus, readPostings } = await readDayTerms(objects, day);
  const marks = await markAgainstHistory(objects, plan, day.date, terms);
  const bursts = Array.from(marks.bursty, (term): [string, Burst] => [
    spellingOf(terms, term),
    {
      count: terms.postCounts[term],
      observed: terms.voices[term],
      expected: Number(marks.expected[term].toPrecision(6)),
    },
  ]);
  await burstsFormat.write(objects, burstsKey(day.date, plan.generation), bursts);

  const postings = await readPostings(marks.bursty);
  const isPaper = plan.settings.preset === "paper";
  const vectors = isPaper ? pseudoDocuments(await readCorpus(), terms, postings) : sharedPosts(terms, postings);
  await writeMarks(objects, input, marks, postings);
  await writeVectors(objects, input, vectors);
  return {
    termShards: shardNumbers(termShardCount(marks.bursty.length, plan.settings)),
    postShards: shardNumbers(day.shardCount),
  };
});

export const handler = lambda(markBursts);
