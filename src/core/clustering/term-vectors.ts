// Represents each bursty term as a sparse vector, such that the similarity of two terms is one dot product.

import {
  computeOffsets,
  getJaggedRow,
  groupIndicesByKey,
  type JaggedArray,
  SparseAccumulator,
} from "../collections/sparse.ts";
import { ensureCapacity } from "../collections/typed-arrays.ts";
import type { Corpus } from "../corpus/corpus.ts";
import type { DayTerms } from "../corpus/day-terms.ts";
import { PAPER_PARAMETERS } from "../parameters.ts";

/** A matrix of positive weights in compressed sparse row layout. `items` has the column of each weight. */
export interface SparseMatrix extends JaggedArray {
  weights: Float32Array;
}

/** One vector for each bursty term (`rows`), and their transpose as an inverted index (`columns`). */
export interface TermVectors {
  /** Columns are numbered in ascending order of entry count, and each row is sorted by column. */
  rows: SparseMatrix;
  columns: SparseMatrix;
}

export class SparseMatrixBuilder {
  private readonly starts = [0];
  private items = new Uint32Array(1024);
  private weights = new Float32Array(1024);
  private size = 0;

  add(column: number, weight: number): void {
    if (this.size === this.items.length) {
      this.items = ensureCapacity(this.items, this.size + 1);
      this.weights = ensureCapacity(this.weights, this.size + 1);
    }
    this.items[this.size] = column;
    this.weights[this.size++] = weight;
  }

  endRow(): void {
    this.starts.push(this.size);
  }

  build(): SparseMatrix {
    const { items, weights, size } = this;
    return {
      starts: Uint32Array.from(this.starts),
      items: items.subarray(0, size),
      weights: weights.subarray(0, size),
    };
  }
}

const DROPPED = 0xffffffff;

/** `rowLengths` are those of the result. `rowByColumn` maps each input column to a result row, or to `DROPPED`. */
function transposeMatrix(
  { starts, items, weights }: SparseMatrix,
  rowLengths: Uint32Array,
  rowByColumn?: Uint32Array,
): SparseMatrix {
  const newStarts = computeOffsets(rowLengths);
  const writeOffsets = newStarts.slice();
  const size = newStarts[rowLengths.length];
  const result = { starts: newStarts, items: new Uint32Array(size), weights: new Float32Array(size) };
  for (let row = 0, offset = 0; row < starts.length - 1; row++) {
    for (const end = starts[row + 1]; offset < end; offset++) {
      const newRow = rowByColumn ? rowByColumn[items[offset]] : items[offset];
      if (newRow === DROPPED) continue;
      const writeOffset = writeOffsets[newRow]++;
      result.items[writeOffset] = row;
      result.weights[writeOffset] = weights[offset];
    }
  }
  return result;
}

function countColumnEntries({ items }: SparseMatrix, columnCount: number): Uint32Array {
  const lengths = new Uint32Array(columnCount);
  for (let index = 0; index < items.length; index++) lengths[items[index]]++;
  return lengths;
}

/** Builds the inverted index of `matrix`. A column with one entry contributes to no similarity, and is dropped. */
export function buildInvertedIndex(matrix: SparseMatrix, columnCount: number): TermVectors {
  const rowCount = matrix.starts.length - 1;
  const lengths = countColumnEntries(matrix, columnCount);
  const columnsByLength = groupIndicesByKey(lengths, rowCount + 2);
  const keptColumns = columnsByLength.items.subarray(columnsByLength.starts[2]);
  const newColumnIds = new Uint32Array(columnCount).fill(DROPPED);
  const keptLengths = new Uint32Array(keptColumns.length);
  for (let columnId = 0; columnId < keptColumns.length; columnId++) {
    newColumnIds[keptColumns[columnId]] = columnId;
    keptLengths[columnId] = lengths[keptColumns[columnId]];
  }
  const columns = transposeMatrix(matrix, keptLengths, newColumnIds);
  return { rows: transposeMatrix(columns, countColumnEntries(columns, rowCount)), columns };
}

const SUB_WINDOW_HOURS = PAPER_PARAMETERS.subWindowHours;
const SUB_WINDOW_COUNT = 24 / SUB_WINDOW_HOURS;

/**
 * The paper's section 3.2.2: sim(a, b) = Σ over m of w(a, m) w(b, m) cos(T(a, m), T(b, m)), where T(u, m) is the tf-idf
 * vector of the posts that contain u in sub-window m, and w(u, m) is their share of u's posts. The vector of u is
 * therefore the concatenation of its pseudo-documents T(u, m), each scaled to norm w(u, m).
 */
export function buildPseudoDocumentVectors(
  { starts, terms, hour }: Corpus,
  day: DayTerms,
  postings: JaggedArray,
): TermVectors {
  const termCount = day.postCounts.length;
  const idf = new Float64Array(termCount);
  for (let term = 0; term < termCount; term++) idf[term] = Math.log(day.volume.posts / day.postCounts[term]);
  const builder = new SparseMatrixBuilder();
  const document = new SparseAccumulator(termCount);
  const postsBySubWindow: number[][] = Array.from({ length: SUB_WINDOW_COUNT }, () => []);

  function addDocument(subWindow: number, postShare: number): void {
    for (const post of postsBySubWindow[subWindow]) {
      for (let offset = starts[post], end = starts[post + 1]; offset < end; offset++) document.add(terms[offset], 1);
    }
    const words = document.keys();
    const { sums } = document;
    let squaredNorm = 0;
    for (let index = 0; index < words.length; index++) squaredNorm += (sums[words[index]] * idf[words[index]]) ** 2;
    const scale = postShare / Math.sqrt(squaredNorm);
    for (let index = 0; index < words.length; index++) {
      const word = words[index];
      if (idf[word] > 0) builder.add(word * SUB_WINDOW_COUNT + subWindow, sums[word] * idf[word] * scale);
    }
    document.clear();
    postsBySubWindow[subWindow].length = 0;
  }

  for (let row = 0; row < postings.starts.length - 1; row++) {
    const posts = getJaggedRow(postings, row);
    for (let index = 0; index < posts.length; index++)
      postsBySubWindow[(hour[posts[index]] / SUB_WINDOW_HOURS) | 0].push(posts[index]);
    for (let subWindow = 0; subWindow < SUB_WINDOW_COUNT; subWindow++) {
      if (postsBySubWindow[subWindow].length > 0)
        addDocument(subWindow, postsBySubWindow[subWindow].length / posts.length);
    }
    builder.endRow();
  }
  return buildInvertedIndex(builder.build(), termCount * SUB_WINDOW_COUNT);
}

/** The default preset's similarity: the cosine between two terms' sets of original posts. */
export function buildPostIncidenceVectors({ isOriginal }: DayTerms, postings: JaggedArray): TermVectors {
  const builder = new SparseMatrixBuilder();
  for (let row = 0; row < postings.starts.length - 1; row++) {
    const posts = getJaggedRow(postings, row);
    let originalCount = 0;
    for (let index = 0; index < posts.length; index++) originalCount += isOriginal[posts[index]];
    const weight = 1 / Math.sqrt(originalCount);
    for (let index = 0; index < posts.length; index++) if (isOriginal[posts[index]]) builder.add(posts[index], weight);
    builder.endRow();
  }
  return buildInvertedIndex(builder.build(), isOriginal.length);
}
