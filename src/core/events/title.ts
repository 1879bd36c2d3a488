// Derives an event's title, a line of about twelve words, from the text of its posts.
import { segmentText } from "../text/normalise.ts";

const TARGET_WORD_COUNT = 12;
const MAX_WORD_COUNT = 17;
const MIN_WORD_COUNT = 4;
/** Characters that count as one word in a script without spaces. */
const CHARACTERS_PER_UNSPACED_WORD = 3;
const MAX_TITLE_LENGTH = 140;
const MAX_POST_COUNT = 12;
const MAX_TEXT_LENGTH = 1000;
/** The factor by which a post's lines lose against the headline's. */
const NON_HEADLINE_FACTOR = 0.45;

/** A report states its news first, so a later sentence loses by this factor. */
const LATER_LINE_FACTOR = 0.8;

const HTML_ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };
const LINK = /(?:https?:\/\/|\bwww\.|\b[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,6}\/)\S*|\b[\w-]+\.(?:com|org|net)\b\S*/g;
const HANDLE = /(?<![\p{L}\p{N}])\.?@([\p{L}\p{N}_]+)(?:[.@-]\w+)*/gu;
const PICTOGRAPH = /[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u2190-\u21ff\u25a0-\u25ff]/gu;
const INVISIBLE = /\p{Variation_Selector}|\p{Me}|(?!\u200c|\u200d)\p{Cf}|(?<!\p{L}\p{M}*)\u200d/gu;
/** A repost's prefix, or the addressees of a reply. A single handle after a dot is the sentence's subject. */
const LEADING_HANDLES = /^(?:RT @\S+\s*|@\S+\s+)+/;
/** The end of a post that its source shortened: an ellipsis, with the word that it may have cut. */
const TRUNCATION = /\S*(?:…|\.{2,})\s*$/;
const TRUNCATION_MARK = "\u0000";
/**
 * A sentence's end, a line break or a separator. A dot is none after one or two letters, as in "J." and "Dr.", or after
 * a listed abbreviation. Other capitalised words of three letters, such as "Cup" and "May", often end a sentence.
 */
const BOUNDARY =
  /(?<=[!?。！？।]["”’»]?)\s+|(?<=[。！？])|(?<=(?<!(?:^|[\s.(])(?:\p{Lu}\p{Ll}?|Gov|Sen|Rep|Gen|Col|Sgt|Rev|Hon|Mrs|Mme|Sra|Dra|Ste|Inc|Ltd|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|\.\p{L}|\bvs)\.["”’»]?)\s+|\s*\n\s*|\s{2,}|\s+(?:[|•]|[-=]*>+)\s+|(?<=\p{Ll}[.!?])(?=#)/u;
/** "BREAKING:", "JUST IN -", "#Breaking |", "(Le Monde):" or "ROME (AP) —" before the statement. */
const LABEL =
  /^(?:(?:#?\p{Lu}[\p{Lu} ]{2,18}|#?[Bb]reaking(?: ?[Nn]ews)?|#?(?:Just [Ii]n|New|News|Update|Exclusive|Watch|Live))\s*(?::|\||[-–—]+\s)|\p{Lu}+ News [-–—]\s|NEW(?= \p{Lu}\p{Ll})|#?BREAKING\b|#Breaking\b|[^()]{0,25}\([^()]{2,25}\)\s*(?::|[-–—_]+)|\[[^\]]{2,20}\]|[^\p{L}\p{N}"“«'‘#@$£€(¿¡]+)\s*/u;
/** A credit, or a run of hashtags and handles, after the statement. */
const TRAILER =
  /\s+(?:[-–—]\s*)?\(?(?:via|by|from|per|w\/)\s?@.*$|(?:\s+[#@][\p{L}\p{M}\p{N}_]+){2,}\s*$|(?<=[.!?:])\s+[#@]\S+\s*$|(?<=(?:\s\S+){8}\p{L}{5}(?<!ing|about|after|against|contre))\s+#\S+\s*$/iu;
/** An apposition between the subject and its verb. A clause that ended at either of its commas would have no verb. */
const ASIDE = /, [^,]+(?:, [^,]+)?, (?=(?:has|have|had|is|are|was|were|will|dies|died|est)\s)/;
/** Where a long sentence can end without its last clause. A comma or an "and" within a list of names is no such point. */
const CLAUSE_END =
  /;\s|(?<!,(?: [^\s,]+){1,2}),\s(?!(?:[^\s,]+ )?[^\s,]+(?:,| and ))|\s[-–—]+\s|\s\(|\s(?=(?:after|amid|as|because|but|while|when|which|who|due|following|according|and(?= (?:he|she|it|they|that|then|is|are|was|has|have|will|says|said) )|après|alors|mais|tras|pero|nadat|omdat)\s)/gu;
/** A preposition, before which a sentence with no clause boundary loses least. */
const PHRASE_START = /\s(?=(?:in|on|at|for|over|with|until|during|by|dans|pour|sur|avec|en|para|por|con)\s)/g;
const MIN_PHRASE_CUT_WORD_COUNT = 8;
/** The first word of a phrase that precedes the main clause. */
const INTRODUCTION =
  /^(?:After|Amid|As|At|Because|Despite|Due|During|Following|If|In|On|Since|When|While|With|According|Après|Selon|Tras)\s/;
const NAME_CONNECTOR = /^(?:and|of|the|et|de|du|la|y)$/;
const UNSPACED_CHARACTER =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;
const FIRST_PERSON = /\b(?:I|[Mm]y|[Ww]e|[Oo]ur|[Yy]ou|[Yy]our|[Jj]e)\b/;

interface Line {
  text: string;
  /** 1 for a whole plain statement, and less for each defect. */
  quality: number;
}

function countWords(text: string): number {
  const unspacedCount = text.match(UNSPACED_CHARACTER)?.length ?? 0;
  return text.split(" ").length + Math.floor(unspacedCount / CHARACTERS_PER_UNSPACED_WORD);
}

/** Turns "JoeBiden" or "joe_biden" into separate words. */
const splitIdentifier = (name: string) =>
  name.replaceAll("_", " ").replace(/(?<=\p{Ll}{2})(?=\p{Lu})|(?<=\p{Lu}{2})(?=\p{Lu}\p{Ll}{2})/gu, " ");

/** Removes the short lower-case words, mostly function words, on which a shortened sentence would end. */
const trimDanglingWords = (text: string) =>
  text.replace(/(?:\s(?:\p{Ll}{1,3}|that|with|from|will|have|been|dans|pour|para))+$/u, "");

function removeUnpairedMarks(text: string): string {
  const countMatches = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  const unquoted = countMatches(/["“”«»]/g) % 2 === 0 ? text : text.replace(/["“”«»]/g, "");
  return countMatches(/\(/g) === countMatches(/\)/g) ? unquoted : unquoted.replace(/[()]/g, "");
}

/** Whether a text in sentence case has only names and the words that connect them, and so no verb. */
function isSubjectOnly(text: string): boolean {
  const lowerCaseWords = text.replace(/^The \S+/, "").match(/(?<= )\p{Ll}+/gu);
  return lowerCaseWords?.every((word) => NAME_CONNECTOR.test(word)) ?? false;
}

/** Whether the start of a sentence can stand alone: it is neither an introductory phrase nor a subject with no verb. */
function isMainClause(text: string): boolean {
  const wordCount = countWords(text);
  if (wordCount <= MIN_WORD_COUNT + 1 || wordCount > MAX_WORD_COUNT) return false;
  if (INTRODUCTION.test(text) && !text.includes(",")) return false;
  return !isSubjectOnly(text);
}

/** Shortens a sentence at the clause boundary nearest to the target length, or else before a preposition or any word. */
function shortenSentence(sentence: string, isTruncated: boolean): Line {
  if (!isTruncated && countWords(sentence) <= MAX_WORD_COUNT) return { text: sentence, quality: 1 };
  const withoutAside = sentence.replace(ASIDE, " ");
  if (withoutAside !== sentence) return shortenSentence(withoutAside, isTruncated);
  const getDistance = (text: string) => Math.abs(countWords(text) - TARGET_WORD_COUNT);
  const listPrefixes = (end: RegExp) =>
    Array.from(sentence.matchAll(end), ({ index }) => sentence.slice(0, index)).filter(isMainClause);
  const [clause] = listPrefixes(CLAUSE_END).sort((a, b) => getDistance(a) - getDistance(b));
  if (clause) return { text: trimDanglingWords(clause), quality: 0.9 };
  const phrase = listPrefixes(PHRASE_START).at(-1);
  if (phrase && countWords(phrase) >= MIN_PHRASE_CUT_WORD_COUNT)
    return { text: trimDanglingWords(phrase), quality: 0.7 };
  let text = "";
  for (const { segment } of segmentText(sentence)) {
    const endsWord = segment === " " || segment.search(UNSPACED_CHARACTER) === 0;
    const wordCount = endsWord ? countWords(text) : 0;
    if (wordCount >= MAX_WORD_COUNT || (wordCount >= TARGET_WORD_COUNT && !isSubjectOnly(trimDanglingWords(text))))
      break;
    text += segment;
  }
  return { text: trimDanglingWords(text.trim()), quality: 0.4 };
}

function cleanSentence(raw: string): Line {
  let sentence = raw.replace(TRUNCATION_MARK, "").trim();
  const isTruncated = raw.includes(TRUNCATION_MARK);
  for (let previous = ""; previous !== sentence; ) {
    previous = sentence;
    sentence = sentence.replace(LABEL, "").replace(TRAILER, "");
  }
  const hasHandle = sentence.search(HANDLE) >= 0;
  const plain = sentence
    .replace(HANDLE, (_, name) => splitIdentifier(name))
    .replace(/#([\p{L}\p{M}\p{N}_]+)#?/gu, (_, tag) => splitIdentifier(tag))
    .replace(/\s+/g, " ");
  const line = shortenSentence(plain, isTruncated);
  const text = removeUnpairedMarks(line.text).replace(/(?:[\s,;:|–—。-]|(?<!\.\p{L})\.)+$/u, "");
  const factors = [
    hasHandle ? 0.7 : 1,
    /[?？]/.test(text) ? 0.4 : 1,
    FIRST_PERSON.test(text) ? 0.6 : 1,
    /\p{Ll}/u.test(text) || !/\p{Lu}/u.test(text) ? 1 : 0.7,
    countWords(text) < MIN_WORD_COUNT ? 0.3 : 1,
  ];
  return { text, quality: factors.reduce((product, factor) => product * factor, line.quality) };
}

function extractLines(post: string): Line[] {
  const text = post
    .slice(0, MAX_TEXT_LENGTH)
    .replace(/&(?:amp;)*(amp|lt|gt|quot|apos|nbsp);/g, (_, name) => HTML_ENTITIES[name])
    .replace(INVISIBLE, "")
    .replace(/(?!\n)\p{Cc}/gu, " ")
    .replace(LEADING_HANDLES, "")
    .replace(LINK, "\n")
    .replace(TRUNCATION, (ending) => (/[.!?]…/.test(ending) ? ending.replace("…", "") : TRUNCATION_MARK))
    .replace(PICTOGRAPH, "\n");
  return text
    .split(BOUNDARY)
    .map(cleanSentence)
    .filter((line) => /\p{L}/u.test(line.text) && line.text.length <= MAX_TITLE_LENGTH);
}

/** The value of a line that has the event's terms of `ranks`, with 0 as the best term's rank. */
const computeCoverage = (ranks: number[]) => Math.sqrt(ranks.reduce((sum, rank) => sum + 1 / (rank + 2), 0.05));

/**
 * Returns the sentence or clause that has most of the event's terms and reads as a plain statement, without labels,
 * handles, links or a cut word. Falls back to the terms when no post has such a line.
 *
 * @param texts The event's posts, the headline first.
 * @param terms The event's terms, best first.
 * @example
 * buildTitle(["BREAKING: Harbour Bridge reopens after storm https://t.co/x"], ["harbour", "bridge"]);
 * // "Harbour Bridge reopens after storm"
 */
export function buildTitle(texts: string[], terms: string[]): string {
  let best = { text: terms.join(" "), score: 0 };
  const headline = (texts[0] ?? "").normalize("NFKC").toLowerCase();
  const minSharedTermCount = Math.max(2, terms.filter((term) => headline.includes(term)).length - 1);
  const maxLineScore = computeCoverage([...terms.keys()]);
  for (const [index, post] of texts.slice(0, MAX_POST_COUNT).entries()) {
    const postFactor = index === 0 ? 1 : NON_HEADLINE_FACTOR;
    if (best.score >= maxLineScore * postFactor) break;
    for (const [lineIndex, { text, quality }] of extractLines(post).entries()) {
      const lowerCase = text.normalize("NFKC").toLowerCase();
      const ranks = terms.flatMap((term, rank) => (lowerCase.includes(term) ? rank : []));
      // Another post's line must be about the headline's subject.
      if (index > 0 && ranks.filter((rank) => headline.includes(terms[rank])).length < minSharedTermCount) continue;
      const completeness = Math.min(1, countWords(text) / (TARGET_WORD_COUNT / 2));
      const positionFactor = postFactor * (lineIndex === 0 ? 1 : LATER_LINE_FACTOR);
      const score = computeCoverage(ranks) * completeness * quality * positionFactor;
      if (score > best.score) best = { text, score };
    }
  }
  return best.text.replace(/^\p{Ll}(?!\p{Lu})/u, (letter) => letter.toUpperCase());
}
