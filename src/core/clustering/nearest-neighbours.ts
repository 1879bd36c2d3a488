// Exact k-nearest-neighbour search over sparse term vectors, by dot product.
import { SHARED_PARAMETERS } from "../parameters.ts";
import type { SparseMatrix, TermVectors } from "./term-vectors.ts";

export const NEIGHBOUR_COUNT = SHARED_PARAMETERS.neighbourCount;
export const NO_NEIGHBOUR = -1;
/** A similarity multiplied by this is below every value that ties with it in single precision. */
const TIE_MARGIN = 1 - 1e-6;

/** The k highest-scoring rows offered. Scores are compared in single precision, and the lower row wins a tie. */
class TopNeighbours {
  readonly rows = new Int32Array(NEIGHBOUR_COUNT);
  readonly scores = new Float32Array(NEIGHBOUR_COUNT);

  clear(): void {
    this.rows.fill(NO_NEIGHBOUR);
    this.scores.fill(0);
  }

  offer(row: number, similarity: number): void {
    const { rows, scores } = this;
    const score = Math.fround(similarity);
    let rank = NEIGHBOUR_COUNT;
    while (rank > 0 && (score > scores[rank - 1] || (score === scores[rank - 1] && row < rows[rank - 1]))) rank--;
    if (rank === NEIGHBOUR_COUNT) return;
    for (let index = NEIGHBOUR_COUNT - 1; index > rank; index--) {
      rows[index] = rows[index - 1];
      scores[index] = scores[index - 1];
    }
    rows[rank] = row;
    scores[rank] = score;
  }
}

/** The dot products of one row with all rows, accumulated column by column. */
class PartialSums {
  readonly sums: Float64Array;
  /** The k-th highest sum so far. Sums only increase, so only a row that reaches it (a contender) can be in the top k. */
  private threshold = 0;
  private readonly contenders: Uint32Array;
  private readonly isContender: Uint8Array;
  private contenderCount = 0;
  private readonly addedColumns: number[] = [];
  private entryCount = 0;

  constructor(
    private readonly columns: SparseMatrix,
    rowCount: number,
  ) {
    this.sums = new Float64Array(rowCount);
    this.contenders = new Uint32Array(rowCount);
    this.isContender = new Uint8Array(rowCount);
  }

  addColumn(column: number, weight: number): void {
    const { sums, threshold, isContender } = this;
    const { starts, items, weights } = this.columns;
    const end = starts[column + 1];
    for (let offset = starts[column]; offset < end; offset++) {
      const row = items[offset];
      const sum = sums[row] + weight * weights[offset];
      sums[row] = sum;
      if (sum < threshold || isContender[row] === 1) continue;
      isContender[row] = 1;
      this.contenders[this.contenderCount++] = row;
    }
    this.addedColumns.push(column);
    this.entryCount += end - starts[column];
  }

  /** Replaces the contents of `top` with the k highest sums so far, other than that of `excludedRow`. */
  selectTop(top: TopNeighbours, excludedRow: number): void {
    const { contenders, sums } = this;
    top.clear();
    for (let index = 0; index < this.contenderCount; index++) {
      const row = contenders[index];
      if (sums[row] < this.threshold || row === excludedRow) continue;
      top.offer(row, sums[row]);
      this.threshold = Math.max(this.threshold, top.scores[NEIGHBOUR_COUNT - 1] * TIE_MARGIN);
    }
  }

  clear(): void {
    const { sums } = this;
    const { starts, items } = this.columns;
    if (this.entryCount > sums.length / 8) sums.fill(0);
    else
      for (const column of this.addedColumns)
        for (let offset = starts[column]; offset < starts[column + 1]; offset++) sums[items[offset]] = 0;
    for (let index = 0; index < this.contenderCount; index++) this.isContender[this.contenders[index]] = 0;
    this.contenderCount = 0;
    this.addedColumns.length = 0;
    this.entryCount = 0;
    this.threshold = 0;
  }
}

/** For each row, its k most similar rows in descending order, padded with `NO_NEIGHBOUR`, and their similarities. */
export interface Neighbours {
  nearest: Int32Array;
  similarities: Float32Array;
}

/** For each row, the start offset and the Euclidean norm of its tail: its entries from a checkpoint's column onwards. */
interface Tails {
  starts: Uint32Array;
  norms: Float64Array;
}

/**
 * Finds a row's nearest neighbours through the inverted index, shortest columns first. Frequent words have the longest
 * columns but small weights: by Cauchy-Schwarz, they add at most the product of two rows' tail norms. At each
 * checkpoint, the search tests whether completing the dot products of the rows that can still reach the top k costs
 * less than scanning the next columns.
 */
class NeighbourSearch {
  readonly top = new TopNeighbours();
  private readonly rowCount: number;
  private readonly dotProducts: PartialSums;
  /** The query row's tail as a dense vector. All zeros outside `tryFinishEarly`. */
  private readonly query: Float32Array;
  /** The first columns with at least 16, 64, 256... entries, followed by the column count. */
  private readonly checkpoints: number[] = [];
  private readonly tails: Tails[] = [];

  constructor(private readonly vectors: TermVectors) {
    const { starts } = vectors.columns;
    this.rowCount = vectors.rows.starts.length - 1;
    this.dotProducts = new PartialSums(vectors.columns, this.rowCount);
    this.query = new Float32Array(starts.length - 1);
    for (let column = 0, length = 16; column < starts.length - 1; column++) {
      for (; starts[column + 1] - starts[column] >= length; length *= 4) this.checkpoints.push(column);
    }
    this.checkpoints.push(starts.length - 1);
  }

  search(row: number): void {
    const { rows, columns } = this.vectors;
    const end = rows.starts[row + 1];
    let offset = rows.starts[row];
    for (let checkpoint = 0; checkpoint < this.checkpoints.length; checkpoint++) {
      let segmentEnd = offset;
      let cost = 0;
      for (; segmentEnd < end && rows.items[segmentEnd] < this.checkpoints[checkpoint]; segmentEnd++) {
        cost += columns.starts[rows.items[segmentEnd] + 1] - columns.starts[rows.items[segmentEnd]];
      }
      if (checkpoint > 0 && cost > 2 * this.rowCount && this.tryFinishEarly(row, checkpoint - 1, cost)) return;
      for (; offset < segmentEnd; offset++) this.dotProducts.addColumn(rows.items[offset], rows.weights[offset]);
      if (cost > 0 || checkpoint === 0) this.dotProducts.selectTop(this.top, row);
    }
    this.dotProducts.clear();
  }

  /** Completes the search if that reads at most `budget` entries, and returns whether it did. */
  private tryFinishEarly(row: number, checkpoint: number, budget: number): boolean {
    const { top, query } = this;
    const { starts, items, weights } = this.vectors.rows;
    const tails = this.getTails(checkpoint);
    const { sums } = this.dotProducts;
    const computeDotProduct = (other: number) => {
      let sum = sums[other];
      for (let offset = tails.starts[other]; offset < starts[other + 1]; offset++)
        sum += query[items[offset]] * weights[offset];
      return sum;
    };

    if (top.rows.includes(NO_NEIGHBOUR)) return false;
    for (let offset = tails.starts[row]; offset < starts[row + 1]; offset++) query[items[offset]] = weights[offset];
    const minScore = Math.min(...Array.from(top.rows, computeDotProduct)) * TIE_MARGIN;
    const candidates: number[] = [];
    const { norms } = tails;
    let cost = 0;
    for (let other = 0; other < this.rowCount && cost <= budget; other++) {
      if (sums[other] + norms[row] * norms[other] < minScore || other === row) continue;
      candidates.push(other);
      cost += starts[other + 1] - tails.starts[other];
    }
    if (cost <= budget) {
      top.clear();
      for (const other of candidates) top.offer(other, computeDotProduct(other));
      this.dotProducts.clear();
    }
    for (let offset = tails.starts[row]; offset < starts[row + 1]; offset++) query[items[offset]] = 0;
    return cost <= budget;
  }

  private getTails(checkpoint: number): Tails {
    if (this.tails[checkpoint]) return this.tails[checkpoint];
    const { starts, items, weights } = this.vectors.rows;
    const tails = { starts: new Uint32Array(this.rowCount), norms: new Float64Array(this.rowCount) };
    for (let row = 0; row < this.rowCount; row++) {
      let offset = starts[row + 1];
      let squaredNorm = 0;
      while (offset > starts[row] && items[offset - 1] >= this.checkpoints[checkpoint])
        squaredNorm += weights[--offset] ** 2;
      tails.starts[row] = offset;
      tails.norms[row] = Math.sqrt(squaredNorm);
    }
    this.tails[checkpoint] = tails;
    return tails;
  }
}

/** Finds the neighbours, among all rows, of the rows in [`firstRow`, `endRow`). */
export function findNeighbours(vectors: TermVectors, firstRow: number, endRow: number): Neighbours {
  const search = new NeighbourSearch(vectors);
  const nearest = new Int32Array(NEIGHBOUR_COUNT * (endRow - firstRow));
  const similarities = new Float32Array(nearest.length);
  for (let row = firstRow; row < endRow; row++) {
    search.search(row);
    nearest.set(search.top.rows, NEIGHBOUR_COUNT * (row - firstRow));
    similarities.set(search.top.scores, NEIGHBOUR_COUNT * (row - firstRow));
  }
  return { nearest, similarities };
}
