import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseStreamOptions } from "../../src/backends/aws/stream-options.ts";
import { runCli, runCliForJsonLines } from "../support/executable.ts";
import { createTemporaryDirectory } from "../support/posts.ts";

const ABBREVIATION_ERROR = /"BST" is an abbreviation.*Europe\/London or Asia\/Dhaka/;

test.each(["settings", "run -", "ingest -"])(
  "%s rejects an abbreviation as --timezone, and creates no store",
  async (command) => {
    const store = join(createTemporaryDirectory(), "store");
    const { code, stderr } = await runCli([...command.split(" "), "--timezone", "BST", "--store", store]);
    expect(stderr).toMatch(ABBREVIATION_ERROR);
    expect([code, existsSync(store)]).toEqual([2, false]);
  },
);

test("settings normalises the case of --timezone", async () => {
  const args = ["settings", "--timezone", "asia/kolkata", "--store", join(createTemporaryDirectory(), "store")];
  expect(await runCliForJsonLines(args)).toMatchObject([{ timezone: "Asia/Kolkata" }]);
});

test("the options of deploy and of the construct reject an abbreviation, and normalise case", () => {
  expect(() => parseStreamOptions({ name: "news", timezone: "BST" })).toThrow(ABBREVIATION_ERROR);
  expect(parseStreamOptions({ name: "news", timezone: "europe/london" }).timezone).toBe("Europe/London");
  expect(parseStreamOptions({ name: "news" }).timezone).toBe("UTC");
});
