export interface Key {
  pk: string;
  sk: string;
}

export type Item = Key & Record<string, string | number>;

export function measureItemBytes(item: Item): number {
  return Object.entries(item).reduce((sum, [name, value]) => sum + name.length + Buffer.byteLength(String(value)), 0);
}

/** The precondition of a conditional write. An item that does not exist has no attributes. */
export type Condition = { absent: string } | { attribute: string; equals: string | number };

export interface Query {
  pk: string;
  /** Inclusive bounds of the sort key. */
  from?: string;
  to?: string;
  limit?: number;
  descending?: boolean;
  /** A projection: only the keys and these attributes are returned. */
  attributes?: string[];
}

/** The DynamoDB table. Reads are strongly consistent, and there is no scan. */
export interface Table {
  get(key: Key): Promise<Item | undefined>;
  /** The items that exist, in any order. */
  getMany(keys: Key[], attributes?: string[]): Promise<Item[]>;
  query(query: Query): Promise<Item[]>;
  /** Returns false, without writing, if `condition` does not hold. */
  put(item: Item, condition?: Condition): Promise<boolean>;
  putMany(items: Item[]): Promise<void>;
  deleteMany(keys: Key[]): Promise<void>;
}
