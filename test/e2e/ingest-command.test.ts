import { join } from "node:path";
import { expect, test } from "vitest";
import { runCliOrThrow } from "../support/executable.ts";
import { buildPlainPost, formatJsonLines } from "../support/ingest.ts";
import { createTemporaryDirectory } from "../support/posts.ts";

test("ingest prints the number of erased posts, separately from the records that it skipped", async () => {
  const input = formatJsonLines({ delete: { status: { id_str: "1" } } }, buildPlainPost(1), buildPlainPost(2), {
    limit: { track: 1 },
  });
  const { stderr } = await runCliOrThrow(["ingest", "-", "--store", join(createTemporaryDirectory(), "store")], {
    input,
  });
  expect(stderr).toContain("Left out 1 post that an erasure or a deletion notice covers.");
  expect(stderr).toContain("Skipped 1 record:");
});
