// Sample posts, and a wrapper that runs `readFile` on in-memory content.
import { readFile } from "../../src/ingest/read-file.ts";

export const POST_TIME = Date.UTC(2024, 2, 5, 14, 30, 9);

export const formatJsonLines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export const buildPlainPost = (id, text = `post ${id}`) => ({
  id: `${id}`,
  created_at: "2024-03-05T14:30:09Z",
  user: "ann",
  text,
});

export const buildPosts = (count) =>
  Array.from({ length: count }, (_, index) => ({
    id: String(1_765_000_000_000_000_001n + BigInt(index)),
    time: POST_TIME + index * 60_000,
    user: `user${index % 7}`,
    text: `Q&A nº ${index}: "is 3 < 4,\nreally?" 🎉`,
  }));

export const pickPostFields = ({ id, time, user, text }) => ({ id, time, user, text });

/** Reads `content` as a file. With `yields`, resumes after every chunk from progress that is serialised as JSON. */
export async function readContent(
  content,
  { timezone = "UTC", chunkBytes = 2 ** 20, yields = false, ...options } = {},
) {
  const bytes = Buffer.from(content);
  const chunks = [];
  for (let start = 0; start < bytes.length; start += chunkBytes) chunks.push(bytes.subarray(start, start + chunkBytes));
  const result = { posts: [], erasures: [], yieldCount: 0 };
  const store = async ({ posts, erasures }) => {
    result.posts.push(...posts);
    result.erasures.push(...erasures);
  };
  const context = { open: async () => chunks, timezone, options, store, isTimeToYield: () => yields };
  let readResult = await readFile(context);
  for (; readResult.progress; result.yieldCount++) {
    readResult = await readFile(context, JSON.parse(JSON.stringify(readResult.progress)));
  }
  return { ...result, report: readResult.report, texts: result.posts.map(({ text }) => text) };
}
