import { expect, test } from "vitest";
import { listBursts } from "../../../src/queries/days.ts";
import { burstsCodec } from "../../../src/storage/days/generation.ts";
import { buildBurstsKey } from "../../../src/storage/keys.ts";
import { createTemporaryObjectStore } from "../../support/posts.ts";
import { SyntheticStreamBuilder } from "../../support/synthetic-stream.ts";

test("bursts are ordered by distinct authors, the unit of `expected`, and not by posts", async () => {
  const stream = new SyntheticStreamBuilder(6);
  stream.addPosts(5, 120, (index) => ({ user: `seller${index % 15}`, text: `voucher ${stream.generateFiller(9)}` }));
  stream.addPosts(5, 50, (index) => ({ user: `witness${index}`, text: `flood ${stream.generateFiller(9)}` }));
  const { objects, run, days, detectDay } = await stream.countDays();
  await detectDay(days[5]);
  expect((await listBursts({ objects }, { ...run, date: days[5].date })).slice(0, 2)).toMatchObject([
    { term: "flood", count: 50, observed: 50 },
    { term: "voucher", count: 120, observed: 15 },
  ]);
});

test("a day stored without `observed` is served in the order of its post counts", async () => {
  const [objects, day] = [createTemporaryObjectStore(), { date: "2024-04-06", generation: "1" }];
  await burstsCodec.write(objects, buildBurstsKey(day.date, day.generation), [
    ["flood", { count: 50, expected: 1 }],
    ["voucher", { count: 120, expected: 1 }],
  ]);
  expect(await listBursts({ objects }, day)).toEqual([
    { term: "voucher", count: 120, expected: 1, date: day.date, observed: null },
    { term: "flood", count: 50, expected: 1, date: day.date, observed: null },
  ]);
});
