import { expect, test } from "vitest";
import { countLabelsByLabeller, selectPostsToLabel } from "../../../src/core/labelling.ts";

const buildItem = (id, ...saliences) => ({ post: { id, entities: saliences.map((salience) => ({ salience })) } });
const EVENTS = [
  [
    buildItem("a-certain", 0.99),
    buildItem("a-uncertain", 0.01, 0.5),
    buildItem("a-no-entities"),
    buildItem("a-middle", 0.6),
  ],
  [buildItem("b", 0.9)],
];
const selectIds = (events, labels, options) =>
  selectPostsToLabel(events, labels, { limit: 10, ...options }).map(({ post }) => post.id);

test("events take turns, each offering its most uncertain post with entities first", () => {
  expect(selectIds(EVENTS, [])).toEqual(["a-uncertain", "b", "a-middle", "a-certain"]);
  expect(selectIds(EVENTS, [], { limit: 2 })).toEqual(["a-uncertain", "b"]);
});

test("a labelled post is first for other labellers, and excluded for its own labeller or for none", () => {
  const labels = [{ postId: "a-certain", labeller: "ann" }];
  expect(selectIds(EVENTS, labels, { labeller: "bo" })).toEqual(["a-certain", "b", "a-uncertain", "a-middle"]);
  for (const labeller of ["ann", undefined]) {
    expect(selectIds(EVENTS, labels, { labeller })).toEqual(["a-uncertain", "b", "a-middle"]);
  }
});

test("a post in two events is selected once", () => {
  expect(selectIds([[buildItem("shared", 0.5)], [buildItem("shared", 0.5)]], [])).toEqual(["shared"]);
});

test("labellers are listed by descending label count", () => {
  expect(countLabelsByLabeller(["ann", "bo", "bo"].map((labeller) => ({ labeller })))).toEqual([
    { labeller: "bo", labels: 2 },
    { labeller: "ann", labels: 1 },
  ]);
});
