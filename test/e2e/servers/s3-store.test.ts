import { randomUUID } from "node:crypto";
import { afterAll } from "vitest";
import { testObjectStoreContract } from "../../support/object-store-contract.ts";
import { startMinio } from "../../support/servers/external-servers.ts";

const minio = await startMinio();
afterAll(minio.stop);

testObjectStoreContract(() => minio.createBucket(randomUUID()));
