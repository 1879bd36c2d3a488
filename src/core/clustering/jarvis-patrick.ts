// The paper's section 3.2.3: Jarvis-Patrick clustering of the bursty terms.
import { DisjointSets } from "../collections/disjoint-sets.ts";
import { NEIGHBOUR_COUNT, type Neighbours, NO_NEIGHBOUR } from "./nearest-neighbours.ts";

/** An undirected edge between two bursty terms. `a` and `b` are their rows. */
export interface Edge {
  a: number;
  b: number;
  similarity: number;
}

/** Connects two terms if each is among the other's k nearest neighbours and they share `minSharedCount` (l) of them. */
export function findMutualNeighbourEdges({ nearest, similarities }: Neighbours, minSharedCount: number): Edge[] {
  const getNeighbours = (row: number) => nearest.subarray(NEIGHBOUR_COUNT * row, NEIGHBOUR_COUNT * (row + 1));
  const edges: Edge[] = [];
  for (let index = 0; index < nearest.length; index++) {
    const a = Math.floor(index / NEIGHBOUR_COUNT);
    const b = nearest[index];
    if (b < a || !getNeighbours(b).includes(a)) continue;
    const isCommon = (row: number) => row !== NO_NEIGHBOUR && getNeighbours(b).includes(row);
    if (minSharedCount === 0 || getNeighbours(a).filter(isCommon).length >= minSharedCount) {
      edges.push({ a, b, similarity: similarities[index] });
    }
  }
  return edges;
}

/** Returns the connected components, including singletons, ordered by their lowest rows. */
export function findConnectedComponents(rowCount: number, edges: Edge[]): number[][] {
  const sets = new DisjointSets(rowCount);
  for (const { a, b } of edges) sets.union(a, b);
  const componentByRow: number[][] = [];
  const components: number[][] = [];
  for (let row = 0; row < rowCount; row++) {
    const root = sets.find(row);
    componentByRow[row] = root === row ? [] : componentByRow[root];
    if (root === row) components.push(componentByRow[row]);
    componentByRow[row].push(row);
  }
  return components;
}

/** Returns, for each cluster, the edges whose two endpoints are in it. */
export function groupEdgesByCluster(clusters: number[][], edges: Edge[]): Edge[][] {
  const clusterByRow = new Map(clusters.flatMap((rows, cluster) => rows.map((row) => [row, cluster] as const)));
  const edgesByCluster = clusters.map((): Edge[] => []);
  for (const edge of edges) {
    const cluster = clusterByRow.get(edge.a);
    if (cluster !== undefined && cluster === clusterByRow.get(edge.b)) edgesByCluster[cluster].push(edge);
  }
  return edgesByCluster;
}
