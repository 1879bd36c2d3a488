import { expect, test } from "vitest";
import { promoteMajorityEvent } from "../../../../src/core/significance/majority-event.ts";

const minor = { postCount: 10, score: 0.9, significant: true };
const large = { postCount: 60, score: 0.2, significant: false };

test("an event with over half of the day's posts is significant and first", () => {
  expect(promoteMajorityEvent([minor, large], 119)).toEqual([{ postCount: 60, score: 1, significant: true }, minor]);
});

test("an event with half of the day's posts keeps its score and rank", () => {
  expect(promoteMajorityEvent([minor, large], 120)).toEqual([minor, large]);
});
