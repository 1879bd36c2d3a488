import { setTimeout as sleep } from "node:timers/promises";
import {
  type AttributeValue,
  BatchGetItemCommand,
  BatchWriteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  type WriteRequest,
} from "@aws-sdk/client-dynamodb";
import pMap from "p-map";
import { type Condition, type Item, type Key, measureItemBytes, type Query, type Table } from "./table.ts";

type Attributes = Record<string, AttributeValue>;

const MAX_ITEM_BYTES = 400 * 1024;
const MAX_WRITES_PER_BATCH = 25;
const MAX_READS_PER_BATCH = 100;
const MAX_BATCH_ATTEMPTS = 10;
const BATCH_CONCURRENCY = 4;
const MAX_SORT_KEY = "\u{10ffff}";

export class ItemTooLargeError extends Error {
  override name = "ItemTooLargeError";
}

const toAttributeValue = (value: string | number) => (typeof value === "string" ? { S: value } : { N: String(value) });
const toKeyAttributes = ({ pk, sk }: Key): Attributes => ({ pk: { S: pk }, sk: { S: sk } });
const fromAttributes = (attributes: Attributes) =>
  Object.fromEntries(Object.entries(attributes).map(([name, { S, N }]) => [name, S ?? Number(N)])) as Item;

function toAttributes(item: Item): Attributes {
  // dynalite counts characters instead of bytes, and would accept items that DynamoDB rejects.
  if (measureItemBytes(item) > MAX_ITEM_BYTES)
    throw new ItemTooLargeError(`Item ${item.pk} ${item.sk} exceeds DynamoDB's limit of 400 KB`);
  return Object.fromEntries(Object.entries(item).map(([name, value]) => [name, toAttributeValue(value)]));
}

function buildProjection(attributes: string[] | undefined) {
  if (!attributes) return {};
  const names = Object.fromEntries(["pk", "sk", ...attributes].map((name) => [`#${name}`, name]));
  return { ProjectionExpression: Object.keys(names).join(", "), ExpressionAttributeNames: names };
}

function buildConditionExpression(condition: Condition | undefined) {
  if (!condition) return {};
  if ("absent" in condition) {
    return {
      ConditionExpression: "attribute_not_exists(#name)",
      ExpressionAttributeNames: { "#name": condition.absent },
    };
  }
  return {
    ConditionExpression: "#name = :value",
    ExpressionAttributeNames: { "#name": condition.attribute },
    ExpressionAttributeValues: { ":value": toAttributeValue(condition.equals) },
  };
}

/** Sends requests in batches. `send` returns those that DynamoDB left unprocessed, which are sent again. */
async function sendInBatches<T>(requests: T[], batchSize: number, send: (batch: T[]) => Promise<T[] | undefined>) {
  const batches = Array.from({ length: Math.ceil(requests.length / batchSize) }, (_, index) =>
    requests.slice(index * batchSize, (index + 1) * batchSize),
  );
  const sendWithRetries = async (batch: T[], attempt = 1): Promise<void> => {
    const unprocessed = await send(batch);
    if (!unprocessed?.length) return;
    if (attempt === MAX_BATCH_ATTEMPTS)
      throw new Error(`DynamoDB left ${unprocessed.length} requests unprocessed after ${attempt} attempts`);
    await sleep(Math.random() * 10 * 2 ** attempt);
    return sendWithRetries(unprocessed, attempt + 1);
  };
  await pMap(batches, (batch) => sendWithRetries(batch), { concurrency: BATCH_CONCURRENCY });
}

export class DynamoTable implements Table {
  constructor(
    private readonly client: DynamoDBClient,
    private readonly name: string,
  ) {}

  async get(key: Key) {
    const request = { TableName: this.name, Key: toKeyAttributes(key), ConsistentRead: true };
    const { Item } = await this.client.send(new GetItemCommand(request));
    return Item && fromAttributes(Item);
  }

  async getMany(keys: Key[], attributes?: string[]) {
    const items: Item[] = [];
    await sendInBatches(keys.map(toKeyAttributes), MAX_READS_PER_BATCH, async (Keys) => {
      const RequestItems = { [this.name]: { Keys, ConsistentRead: true, ...buildProjection(attributes) } };
      const { Responses, UnprocessedKeys } = await this.client.send(new BatchGetItemCommand({ RequestItems }));
      items.push(...(Responses?.[this.name] ?? []).map(fromAttributes));
      return UnprocessedKeys?.[this.name]?.Keys;
    });
    return items;
  }

  async query({ pk, from = " ", to = MAX_SORT_KEY, limit, descending = false, attributes }: Query) {
    const items: Item[] = [];
    if (from > to) return items;
    let exclusiveStartKey: Attributes | undefined;
    do {
      const page = await this.client.send(
        new QueryCommand({
          TableName: this.name,
          KeyConditionExpression: "pk = :pk AND sk BETWEEN :from AND :to",
          ExpressionAttributeValues: { ":pk": { S: pk }, ":from": { S: from }, ":to": { S: to } },
          ScanIndexForward: !descending,
          ConsistentRead: true,
          Limit: limit && limit - items.length,
          ExclusiveStartKey: exclusiveStartKey,
          ...buildProjection(attributes),
        }),
      );
      for (const item of page.Items ?? []) items.push(fromAttributes(item));
      exclusiveStartKey = page.LastEvaluatedKey;
    } while (exclusiveStartKey && items.length !== limit);
    return items;
  }

  async put(item: Item, condition?: Condition) {
    const request = { TableName: this.name, Item: toAttributes(item), ...buildConditionExpression(condition) };
    try {
      await this.client.send(new PutItemCommand(request));
      return true;
    } catch (error) {
      if ((error as Error).name === "ConditionalCheckFailedException") return false;
      throw error;
    }
  }

  putMany(items: Item[]) {
    return this.writeBatches(items.map((item) => ({ PutRequest: { Item: toAttributes(item) } })));
  }

  deleteMany(keys: Key[]) {
    return this.writeBatches(keys.map((key) => ({ DeleteRequest: { Key: toKeyAttributes(key) } })));
  }

  private writeBatches(requests: WriteRequest[]) {
    return sendInBatches(requests, MAX_WRITES_PER_BATCH, async (batch) => {
      const response = await this.client.send(new BatchWriteItemCommand({ RequestItems: { [this.name]: batch } }));
      return response.UnprocessedItems?.[this.name];
    });
  }
}
