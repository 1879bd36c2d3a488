/**
 * `Array.prototype.map` for the tagger's inner loops. V8's built-in returns arrays of one elements kind before its
 * caller is optimised and of another after, which deoptimises every downstream function and slows a cold start.
 */
export function mapArray<T, U>(items: readonly T[], transform: (item: T, index: number) => U): U[] {
  const results = new Array<U>(items.length);
  for (let index = 0; index < items.length; index++) results[index] = transform(items[index], index);
  return results;
}
