// S3ObjectStore against a loopback server whose response bodies stall or are reset.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { S3Client } from "@aws-sdk/client-s3";
import { describe, expect, onTestFinished, test } from "vitest";
import { createClientConfig } from "../../../src/storage/aws-client-config.ts";
import { S3ObjectStore } from "../../../src/storage/objects/s3-store.ts";
import { CREDENTIALS } from "../../support/aws-gateway.ts";

const CONTENT = "0123456789abcdefghijklmnopqrstuvwxyz";
const CONTENT_CRC32 = "/bVTfQ==";
const LISTING = "<ListBucketResult><Contents><Key>key</Key></Contents></ListBucketResult>";
const MAX_ATTEMPTS = 3;

/** The first `faultCount` responses send `byteCount` bytes of their body, and then stall or reset. */
async function startFaultyS3({ fault = "stall", faultCount = 1, byteCount = 4, checksum, getEtag = () => '"1"' }) {
  const responses = [];
  const server = createServer((request, response) => {
    responses.push(response);
    const etag = getEtag(responses.length);
    if ((request.headers["if-match"] ?? etag) !== etag) return response.writeHead(412).end();
    const [, first, last] = /(\d+)-(\d+)?/.exec(request.headers.range ?? "0-");
    const body = request.url.includes("list-type") ? LISTING : CONTENT.slice(first, last && Number(last) + 1);
    if (checksum && !request.headers.range) response.setHeader("x-amz-checksum-crc32", checksum);
    response.writeHead(request.headers.range ? 206 : 200, { etag, "content-length": body.length });
    if (responses.length > faultCount) return response.end(body);
    response.flushHeaders();
    response.write(body.slice(0, byteCount), () => fault === "reset" && response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const client = new S3Client({
    ...createClientConfig(MAX_ATTEMPTS, 500),
    endpoint: `http://127.0.0.1:${server.address().port}`,
    region: "us-east-1",
    credentials: CREDENTIALS,
  });
  return { objects: new S3ObjectStore(client, "bucket"), responses };
}

const readStream = async (objects, start) => buffer(await objects.getStream("key", start));

const READS = [
  ["get", (objects) => objects.get("key"), CONTENT],
  ["getRange", (objects) => objects.getRange("key", 2, 20), CONTENT.slice(2, 20)],
  [
    "readInto",
    async (objects) => {
      const target = Buffer.alloc(10);
      return target.subarray(0, await objects.readInto("key", 5, target));
    },
    CONTENT.slice(5, 15),
  ],
  ["getStream", readStream, CONTENT],
  ["getStream from an offset", (objects) => readStream(objects, 7), CONTENT.slice(7)],
  ["list", async (objects) => (await objects.list("")).map(({ key }) => key), "key"],
];

describe.each(READS)("%s", (_, read, expected) => {
  test.each(["stall", "reset"])("retries after a %s in the body", async (fault) => {
    const { objects } = await startFaultyS3({ fault });
    expect(String(await read(objects))).toBe(expected);
  });
});

test.each(READS.slice(0, 4))("%s fails after maxAttempts stalled bodies, and names the key", async (_, read) => {
  const { objects, responses } = await startFaultyS3({ faultCount: Infinity, byteCount: 0 });
  await expect(read(objects)).rejects.toThrow(/object key in 3 attempts: .*timed out/);
  expect(responses).toHaveLength(MAX_ATTEMPTS);
});

test("a stream that progresses between stalls is not limited by maxAttempts", async () => {
  const { objects } = await startFaultyS3({ faultCount: Infinity, byteCount: 8 });
  expect(String(await readStream(objects))).toBe(CONTENT);
});

test("a checksummed stream that times out before it is read is resumed", async () => {
  const { objects, responses } = await startFaultyS3({ checksum: CONTENT_CRC32 });
  const stream = await objects.getStream("key");
  await once(responses[0], "close");
  expect(String(await buffer(stream))).toBe(CONTENT);
});

test("a checksum mismatch is not retried as an interruption", async () => {
  const { objects } = await startFaultyS3({ faultCount: 0, checksum: "AAAAAA==" });
  await expect(readStream(objects)).rejects.toThrow("Checksum mismatch");
});

test("a resumed stream never joins two versions of an object", async () => {
  const { objects } = await startFaultyS3({ getEtag: (requestCount) => `"${requestCount}"` });
  await expect(readStream(objects)).rejects.toThrow("Object key was replaced or deleted");
});
