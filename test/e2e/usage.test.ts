import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getSettingFlag, SETTING_NAMES } from "../../cli/setting-options.ts";
import { version } from "../../package.json";
import { runCli, runCliOrThrow } from "../support/executable.ts";
import { createTemporaryDirectory } from "../support/posts.ts";

test("--version and --help", async () => {
  expect((await runCliOrThrow(["--version"])).stdout).toBe(`${version}\n`);
  const { stdout } = await runCliOrThrow(["--help"]);
  const contract =
    "demo run ingest reprocess settings status events bursts tag serve train evaluate wiki collect erase";
  for (const command of contract.split(" ")) expect(stdout).toContain(`\n  ${command} `);
});

test("every setting has an option", async () => {
  const { stdout } = await runCliOrThrow(["help", "settings"]);
  for (const name of SETTING_NAMES) expect(stdout).toContain(`${getSettingFlag(name)} <`);
});

test.each([
  ["evnts", "Did you mean events?"],
  ["events --date 2024-02-30", "YYYY-MM-DD"],
  ["events --from 2024-05-02 --to 2024-05-01", "is later than"],
  ["events --top 0", "1 or more"],
  ["events --store a --stack b", "cannot be used with"],
  ["events --\u001b[2J", "unknown option '-- [2J'"],
  ["events", "There is no store at .burstline"],
  ["reprocess", "--resume"],
  ["run", "Name the files"],
  ["erase", "--post ID"],
  ["serve --port 70000", "0 to 65535"],
  ["settings --tagged-posts-per-event 5000", "1 to 1000"],
  ["run posts.jsonl missing\u0007.jsonl", "Cannot read missing .jsonl: no such file"],
  ["run posts.jsonl --lang klingon", 'language "klingon"'],
  ["run posts.jsonl --timezone Mars/Olympus", "not a time zone"],
  ["run posts.jsonl --columns when=date", "time=NAME"],
])("%j exits 2, names the cause and creates nothing", async (line, cause) => {
  const cwd = createTemporaryDirectory();
  writeFileSync(join(cwd, "posts.jsonl"), "");
  expect(await runCli(line.split(" "), { cwd })).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
  expect(readdirSync(cwd)).toEqual(["posts.jsonl"]);
});
