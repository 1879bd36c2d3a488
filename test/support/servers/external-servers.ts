// The servers that these tests need on the PATH. .ci/run installs them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { vi } from "vitest";
import { S3ObjectStore } from "../../../src/storage/objects/s3-store.ts";
import { CREDENTIALS } from "../aws-gateway.ts";

async function findFreePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function startServer(command, args, env, readyUrl) {
  const child = spawn(command, args, { env: { PATH: process.env.PATH, ...env }, stdio: "ignore" });
  await once(child, "spawn").catch(() => {
    throw new Error(`${command} is not on the PATH: see "What has been proved" in docs/deploying.md`);
  });
  const exited = once(child, "exit");
  const stop = () => child.kill("SIGKILL") && exited;
  const assertReady = async () => {
    if (!(await fetch(readyUrl)).ok) throw new Error(`${command} is not ready`);
  };
  await vi.waitFor(assertReady, { timeout: 120_000, interval: 200 }).catch(async (error) => {
    await stop();
    throw error;
  });
  return stop;
}

export async function startMinio() {
  const [port, directory] = [await findFreePort(), mkdtempSync(join(tmpdir(), "burstline-minio-"))];
  const endpoint = `http://127.0.0.1:${port}`;
  const env = {
    HOME: directory,
    MINIO_UPDATE: "off",
    MINIO_BROWSER: "off",
    MINIO_ROOT_USER: CREDENTIALS.accessKeyId,
    MINIO_ROOT_PASSWORD: CREDENTIALS.secretAccessKey,
  };
  const args = ["server", join(directory, "data"), "--address", `127.0.0.1:${port}`];
  const stop = await startServer("minio", args, env, `${endpoint}/minio/health/cluster`);
  // MinIO closes a connection after each 412 without `Connection: close`, which would leave dead sockets in a pool.
  const requestHandler = { httpAgent: { keepAlive: false } };
  const client = new S3Client({ endpoint, region: "us-east-1", credentials: CREDENTIALS, requestHandler });
  return {
    port,
    async createBucket(name) {
      await client.send(new CreateBucketCommand({ Bucket: name }));
      return new S3ObjectStore(client, name);
    },
    async stop() {
      await stop();
      rmSync(directory, { recursive: true });
    },
  };
}

/** moto calls Lambda at `lambdaPort`, which MOTO_PORT makes it treat as its own port. */
export async function startMoto(lambdaPort) {
  const port = await findFreePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const env = {
    MOTO_PORT: String(lambdaPort),
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
  };
  const stop = await startServer("moto_server", ["-H", "127.0.0.1", "-p", String(port)], env, `${endpoint}/moto-api/`);
  return { endpoint, stop };
}
