// Document frequencies of a dump's words, and each article's keywords by tf-idf.
import { scanWords, type WordSink } from "../text/word-hashes.ts";
import { encodeKeywordHashes, MAX_KEYWORDS, MIN_KEYWORD_LENGTH } from "./keywords.ts";
import type { Article } from "./wikitext.ts";

// A slot of the hash table is 32 bytes, so that a word costs one cache miss: a float64 hash, then these int32 fields.
const FIELDS_PER_SLOT = 8;
const [LAST_PAGE, LAST_ANCHOR_PAGE, PAGE_COUNT, ANCHOR_PAGE_COUNT, TERM_FREQUENCY] = [2, 3, 4, 5, 6];

const MAX_LOAD_FACTOR = 0.7;
/** The first `LEAD_WORD_COUNT` words define the article's subject, so each counts `LEAD_WEIGHT` times. */
const LEAD_WORD_COUNT = 80;
const LEAD_WEIGHT = 3;
/** Words on fewer than one page in 1,000 get no higher idf, because they seldom occur in posts. */
const MAX_IDF = Math.log(1000);

/** Receives a word's hash, the number of pages that have it in an anchor, and the number of pages that contain it. */
type TermCountSink = (hash: number, anchorPageCount: number, pageCount: number) => void;

/** Counts in bounded memory: a full table is flushed to `sink`, which may therefore receive a word several times. */
export class TermCounter implements WordSink {
  /** Two views of the same open-addressing table. */
  private hashes = new Float64Array(0);
  private fields = new Int32Array(0);
  private usedSlotCount = 0;
  /** The number of pages since the last flush, which also identifies the current page. */
  private pageNumber = 0;
  private pageWordCount = 0;
  private isInAnchor = false;
  /** The offsets in `fields` of the current page's distinct words that may be keywords. */
  private readonly keywordOffsets: number[] = [];

  constructor(
    private readonly sink: TermCountSink,
    private slotCount = 2 ** 21,
  ) {}

  /** Counts an article's words, and returns its encoded keywords. The idf is over the pages since the last flush. */
  addArticle({ textChunks, links }: Article): string {
    let characterCount = 0;
    for (const chunk of textChunks) characterCount += chunk.length + 1;
    for (const { anchor } of links) characterCount += anchor.length + 1;
    this.ensureCapacity(characterCount / 2);
    this.pageNumber++;
    this.pageWordCount = this.keywordOffsets.length = 0;
    this.isInAnchor = false;
    for (const chunk of textChunks) scanWords(chunk, this);
    this.isInAnchor = true;
    for (const { anchor } of links) scanWords(anchor, this);
    return encodeKeywordHashes(this.selectKeywords());
  }

  add(hash: number, length: number): void {
    const { hashes, fields, pageNumber } = this;
    const mask = this.slotCount - 1;
    let slot = hash & mask;
    while (hashes[slot * (FIELDS_PER_SLOT / 2)] !== hash && hashes[slot * (FIELDS_PER_SLOT / 2)] !== 0) {
      slot = (slot + 1) & mask;
    }
    const offset = slot * FIELDS_PER_SLOT;
    if (fields[offset + LAST_PAGE] !== pageNumber) {
      if (fields[offset + PAGE_COUNT]++ === 0) this.usedSlotCount++;
      hashes[offset / 2] = hash;
      fields[offset + LAST_PAGE] = pageNumber;
      fields[offset + TERM_FREQUENCY] = 0;
      if (length >= MIN_KEYWORD_LENGTH) this.keywordOffsets.push(offset);
    }
    fields[offset + TERM_FREQUENCY] += this.pageWordCount++ < LEAD_WORD_COUNT ? LEAD_WEIGHT : 1;
    if (this.isInAnchor && fields[offset + LAST_ANCHOR_PAGE] !== pageNumber) {
      fields[offset + LAST_ANCHOR_PAGE] = pageNumber;
      fields[offset + ANCHOR_PAGE_COUNT]++;
    }
  }

  /** Passes all counts to the sink, and clears the table. */
  flush(): void {
    const { hashes, fields } = this;
    for (let offset = 0; offset < fields.length; offset += FIELDS_PER_SLOT) {
      if (fields[offset + PAGE_COUNT] === 0) continue;
      this.sink(hashes[offset / 2], fields[offset + ANCHOR_PAGE_COUNT], fields[offset + PAGE_COUNT]);
      fields.fill(0, offset, offset + FIELDS_PER_SLOT);
    }
    this.usedSlotCount = this.pageNumber = 0;
  }

  private ensureCapacity(maxNewWords: number): void {
    if (this.usedSlotCount + maxNewWords > MAX_LOAD_FACTOR * this.slotCount) this.flush();
    while (maxNewWords > MAX_LOAD_FACTOR * this.slotCount) this.slotCount *= 2;
    if (this.fields.length === this.slotCount * FIELDS_PER_SLOT) return;
    this.fields = new Int32Array(this.slotCount * FIELDS_PER_SLOT);
    this.hashes = new Float64Array(this.fields.buffer);
  }

  /** Returns the hashes of the current page's top `MAX_KEYWORDS` words, kept in order by insertion sort. */
  private selectKeywords(): number[] {
    const { fields } = this;
    const keywords: number[] = [];
    const scores: number[] = [];
    let minScore = 0;
    // score = √tf · min(MAX_IDF, ln((pages + 1) / df))
    for (const offset of this.keywordOffsets) {
      const frequency = Math.sqrt(fields[offset + TERM_FREQUENCY]);
      if (frequency * MAX_IDF <= minScore) continue;
      const score = frequency * Math.min(MAX_IDF, Math.log((this.pageNumber + 1) / fields[offset + PAGE_COUNT]));
      if (score <= minScore) continue;
      let index = Math.min(keywords.length, MAX_KEYWORDS - 1);
      for (; index > 0 && scores[index - 1] < score; index--) {
        scores[index] = scores[index - 1];
        keywords[index] = keywords[index - 1];
      }
      scores[index] = score;
      keywords[index] = this.hashes[offset / 2];
      if (keywords.length === MAX_KEYWORDS) minScore = scores[MAX_KEYWORDS - 1];
    }
    return keywords;
  }
}
