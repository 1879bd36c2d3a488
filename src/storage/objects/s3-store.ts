import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  type S3Client,
  type S3ServiceException,
} from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { type Bytes, type ObjectInfo, type ObjectStore, toBuffer } from "./object-store.ts";

const MAX_KEYS_PER_DELETE = 1000;
const MAX_CONFLICT_RETRIES = 5;
const MAX_RETRY_DELAY_MS = 5000;

interface ObjectResponse {
  body: Readable;
  etag: string | undefined;
}

const getHttpStatus = (error: unknown) => (error as S3ServiceException).$metadata?.httpStatusCode;

export class S3ObjectStore implements ObjectStore {
  constructor(
    private readonly client: S3Client,
    private readonly bucket: string,
  ) {}

  get(key: string) {
    return this.read(key);
  }

  async getRange(key: string, start: number, end: number) {
    // HTTP has no empty range, and S3 would respond to one with the whole object.
    return (await this.read(key, `bytes=${start}-${Math.max(start, end - 1)}`))?.subarray(0, end - start);
  }

  async readInto(key: string, start: number, target: Uint8Array) {
    return (await this.getRange(key, start, start + target.length))?.copy(target);
  }

  async getStream(key: string, start = 0) {
    try {
      const response = await this.open(key, start > 0 ? `bytes=${start}-` : undefined);
      return response && this.createResumableStream(key, start, response);
    } catch (error) {
      // 416: a reader resumes at the very end of the object.
      if (getHttpStatus(error) === 416) return Readable.from([]);
      throw error;
    }
  }

  async put(key: string, body: Bytes) {
    await this.client.send(new PutObjectCommand({ Bucket: this.bucket, Key: key, Body: toBuffer(body) }));
  }

  async create(key: string, body: Bytes) {
    const request = { Bucket: this.bucket, Key: key, Body: toBuffer(body), IfNoneMatch: "*" };
    for (let attempt = 0; ; attempt++) {
      try {
        await this.client.send(new PutObjectCommand(request));
        return true;
      } catch (error) {
        if (getHttpStatus(error) === 412) return false;
        // 409: a concurrent write to the key is in progress, and may still fail.
        if (getHttpStatus(error) !== 409 || attempt === MAX_CONFLICT_RETRIES) throw error;
        await sleep(50 * 2 ** attempt);
      }
    }
  }

  async putStream(key: string, body: Readable) {
    const params = { Bucket: this.bucket, Key: key, Body: body };
    await new Upload({ client: this.client, params, partSize: 16 * 2 ** 20 }).done();
  }

  async list(prefix: string) {
    const results: ObjectInfo[] = [];
    for await (const page of paginateListObjectsV2({ client: this.client }, { Bucket: this.bucket, Prefix: prefix })) {
      for (const { Key = "", Size = 0, ETag = "" } of page.Contents ?? [])
        results.push({ key: Key, size: Size, tag: ETag });
    }
    return results;
  }

  async delete(keys: string[]) {
    for (let first = 0; first < keys.length; first += MAX_KEYS_PER_DELETE) {
      const Objects = keys.slice(first, first + MAX_KEYS_PER_DELETE).map((Key) => ({ Key }));
      const request = { Bucket: this.bucket, Delete: { Objects, Quiet: true } };
      const failure = (await this.client.send(new DeleteObjectsCommand(request))).Errors?.[0];
      if (failure) throw new Error(`Could not delete ${failure.Key}: ${failure.Message}`);
    }
  }

  private async open(key: string, range?: string, etag?: string): Promise<ObjectResponse | undefined> {
    try {
      const request = { Bucket: this.bucket, Key: key, Range: range, IfMatch: etag };
      const { Body, ETag } = await this.client.send(new GetObjectCommand(request));
      // The body can fail before it is iterated. Iteration then throws the error.
      return { body: (Body as Readable).on("error", () => {}), etag: ETag };
    } catch (error) {
      if ((error as Error).name === "NoSuchKey") return undefined;
      throw error;
    }
  }

  private async read(key: string, range?: string) {
    for (let attempt = 1; ; attempt++) {
      const response = await this.open(key, range);
      try {
        return response && Buffer.concat(await response.body.toArray());
      } catch (error) {
        await this.waitBeforeRetry(key, error, attempt);
      }
    }
  }

  /** After an interrupted body, requests the remaining bytes of the same object version. */
  private createResumableStream(key: string, start: number, { body, etag }: ObjectResponse): Readable {
    let chunks = body[Symbol.asyncIterator]();
    let offset = start;

    const readChunk = async (): Promise<Buffer | null> => {
      for (let attempt = 1; ; attempt++) {
        try {
          const { done, value } = await chunks.next();
          if (done) return null;
          offset += value.length;
          return value;
        } catch (error) {
          if (stream.destroyed) return null;
          await this.waitBeforeRetry(key, error, attempt);
        }
        const response = await this.open(key, `bytes=${offset}-`, etag).catch((error) => {
          if (getHttpStatus(error) !== 412) throw error;
        });
        if (!response) throw new Error(`Object ${key} was replaced or deleted while it was read, at byte ${offset}`);
        body = response.body;
        chunks = body[Symbol.asyncIterator]();
        if (stream.destroyed) body.destroy();
      }
    };

    const stream: Readable = new Readable({
      read() {
        readChunk().then(
          (chunk) => stream.push(chunk),
          (error) => stream.destroy(error),
        );
      },
      destroy(error, callback) {
        body.destroy();
        callback(error);
      },
    });
    return stream;
  }

  /** The SDK's retries end at GetObject's response headers. Throws unless the body's `error` should be retried. */
  private async waitBeforeRetry(key: string, error: unknown, attempt: number): Promise<void> {
    const { name, code, message } = error as NodeJS.ErrnoException;
    if (name !== "TimeoutError" && code !== "ECONNRESET" && code !== "ETIMEDOUT") throw error;
    if (attempt >= (await this.client.config.maxAttempts())) {
      throw new Error(`Could not read object ${key} in ${attempt} attempts: ${message}`, { cause: error });
    }
    await sleep(Math.min(25 * 2 ** attempt, MAX_RETRY_DELAY_MS));
  }
}
