/** Union-find with path halving over the integers 0 to size - 1. A set's root is its smallest member. */
export class DisjointSets {
  private readonly parents: Uint32Array;

  constructor(size: number) {
    this.parents = new Uint32Array(size);
    for (let member = 0; member < size; member++) this.parents[member] = member;
  }

  find(member: number): number {
    const { parents } = this;
    let node = member;
    while (parents[node] !== node) {
      parents[node] = parents[parents[node]];
      node = parents[node];
    }
    return node;
  }

  union(a: number, b: number): void {
    const rootA = this.find(a);
    const rootB = this.find(b);
    this.parents[Math.max(rootA, rootB)] = Math.min(rootA, rootB);
  }
}
