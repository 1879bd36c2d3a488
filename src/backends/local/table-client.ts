// The HTTP protocol between a process and the leader that serves a store's table, and a DynamoDB client over it.
import "../disable-sdk-warning.ts";
import { Agent, type IncomingHttpHeaders, request } from "node:http";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { DynamoTable } from "../../storage/table/dynamo-table.ts";
import type { Key } from "../../storage/table/table.ts";

const TABLE_NAME = "burstline";
/** Extensions to DynamoDB's protocol: rewrite the database's files, and flush its writes to disk. */
export const COMPACT_COMMAND = "Burstline.Compact";
export const SYNC_COMMAND = "Burstline.Sync";
export const SECRET_HEADER = "x-burstline-secret";

/** Only the store's owner can read `secret`, so web pages and other local users cannot access the table. */
export interface TableAddress {
  port: number;
  secret: string;
}

/** The content of holder.json. */
export interface LeaderRecord extends TableAddress {
  version: 1;
  /** Identifies the lock's directory, so that the record is invalid in a copy of the store. Absent in 0.1.0. */
  directoryId?: string;
}

export interface TableResponse {
  statusCode: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

const agent = new Agent({ keepAlive: true });

// dynalite requires a signature, but does not verify it.
const FIXED_HEADERS = {
  "content-type": "application/x-amz-json-1.0",
  authorization: "AWS4-HMAC-SHA256 Credential=local, SignedHeaders=host, Signature=none",
  "x-amz-date": "20130701T000000Z",
};

export function postRequest(
  { port, secret }: TableAddress,
  target: string,
  body: string | Uint8Array,
  signal?: AbortSignal,
) {
  const headers = { ...FIXED_HEADERS, "x-amz-target": target, [SECRET_HEADER]: secret };
  return new Promise<TableResponse>((resolve, reject) => {
    request({ host: "127.0.0.1", port, method: "POST", headers, agent, signal }, (response) => {
      const chunks: Buffer[] = [];
      response
        .on("data", (chunk) => chunks.push(chunk))
        .on("error", reject)
        .on("end", () =>
          resolve({ statusCode: response.statusCode ?? 500, headers: response.headers, body: Buffer.concat(chunks) }),
        );
    })
      .on("error", reject)
      .end(body);
  });
}

/** Sends a DynamoDB operation such as DescribeTable without the SDK, and returns the parsed response. */
export async function sendTableOperation(
  address: TableAddress,
  operation: string,
  input: object = {},
  signal?: AbortSignal,
) {
  const body = JSON.stringify({ TableName: TABLE_NAME, ...input });
  const response = await postRequest(address, `DynamoDB_20120810.${operation}`, body, signal);
  if (response.statusCode !== 200) throw new Error(`${operation} failed on the local table: ${response.body}`);
  return JSON.parse(response.body.toString());
}

/** Throws unless the response to COMPACT_COMMAND or SYNC_COMMAND reports success. */
export function checkCommandResponse(command: string, { statusCode, body }: TableResponse): void {
  if (statusCode !== 200) throw new Error(`${command} failed on the local table: ${body}`);
}

export async function sendCommand(address: TableAddress, command: string): Promise<void> {
  checkCommandResponse(command, await postRequest(address, command, ""));
}

/** Lists the key of every item in the table. */
export async function scanKeys(address: TableAddress): Promise<Key[]> {
  const keys: Key[] = [];
  let startKey: object | undefined;
  do {
    const page = await sendTableOperation(address, "Scan", {
      AttributesToGet: ["pk", "sk"],
      ExclusiveStartKey: startKey,
    });
    for (const { pk, sk } of page.Items) keys.push({ pk: pk.S, sk: sk.S });
    startKey = page.LastEvaluatedKey;
  } while (startKey);
  return keys;
}

interface SerialisedRequest {
  headers: Record<string, string>;
  body: string | Uint8Array;
}

/** Creates a DynamoDB client for the local table, with `send` as its transport. */
export function createTableClient(
  send: (target: string, body: string | Uint8Array) => Promise<TableResponse>,
): DynamoTable {
  // Every option is explicit, so that the SDK reads neither the user's AWS configuration nor the network.
  const client = new DynamoDBClient({
    endpoint: "http://127.0.0.1",
    region: "local",
    credentials: { accessKeyId: "local", secretAccessKey: "local" },
    signer: { sign: async (request) => request },
    defaultsMode: "standard",
    retryMode: "standard",
    maxAttempts: 1,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    accountIdEndpointMode: "disabled",
    cacheMiddleware: true,
    requestHandler: {
      handle: async ({ headers, body }: SerialisedRequest) => ({ response: await send(headers["x-amz-target"], body) }),
    },
    streamCollector: async (body) => body,
  });
  return new DynamoTable(client, TABLE_NAME);
}
