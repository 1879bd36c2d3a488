// The host of a function on Lambda, built from the environment variables that the stack sets.
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { createClientConfig } from "../../src/storage/aws-client-config.ts";
import { S3ObjectStore } from "../../src/storage/objects/s3-store.ts";
import { DynamoTable } from "../../src/storage/table/dynamo-table.ts";
import type { Host } from "../../src/workflow/task.ts";
import { createSnsMailer } from "./mailer.ts";
import { createTaskReporter } from "./telemetry.ts";

const { FUNCTION_NAME = "", STREAM_NAME = "", BUCKET_NAME = "", TABLE_NAME = "", DIGEST_TOPIC_ARN } = process.env;

const MAX_ATTEMPTS = 5;

export const host: Host = {
  name: FUNCTION_NAME,
  resources: {
    objects: new S3ObjectStore(new S3Client(createClientConfig(MAX_ATTEMPTS)), BUCKET_NAME),
    table: new DynamoTable(new DynamoDBClient(createClientConfig(MAX_ATTEMPTS)), TABLE_NAME),
    mailer: DIGEST_TOPIC_ARN ? createSnsMailer(DIGEST_TOPIC_ARN) : undefined,
  },
  report: createTaskReporter(STREAM_NAME, FUNCTION_NAME),
};
