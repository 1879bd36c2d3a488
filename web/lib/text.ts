// Prepares post text for display.
export const URL_PATTERN = /https?:\/\/[^\s<>"]*[^\s<>".,;:!?)\]'’”]/g;

const RIGHT_TO_LEFT_LETTER = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

/** Uses the majority of the letters. dir="auto" uses the first letter, which is wrong for "RT @name: مرحبا". */
export function detectTextDirection(text: string): "ltr" | "rtl" {
  const letters =
    text
      .replace(URL_PATTERN, "")
      .replace(/^RT |@\w+/g, "")
      .match(/\p{L}/gu) ?? [];
  return letters.filter((letter) => RIGHT_TO_LEFT_LETTER.test(letter)).length * 2 > letters.length ? "rtl" : "ltr";
}

/** Removes URLs, the repost prefix and line breaks. Returns `text` unchanged if nothing would remain. */
export const formatHeadline = (text: string): string =>
  text
    .replace(URL_PATTERN, "")
    .replace(/^RT @[\w.-]+: |\(\s*\)/g, "")
    .replace(/\s+/g, " ")
    .trim() || text;

/** Returns the normalised URL if `text` is an https URL, the only kind in data that is rendered as a link. */
export function parseHttpsUrl(text: string | null | undefined): string | undefined {
  return text && URL.canParse(text) && new URL(text).protocol === "https:" ? new URL(text).href : undefined;
}

interface Span {
  start: number;
  end: number;
}

/** Splits `text` into consecutive segments at `spans`. Ignores empty, overlapping and out-of-bounds spans. */
export function splitAtSpans<S extends Span>(text: string, spans: S[]): { text: string; span?: S }[] {
  const segments: { text: string; span?: S }[] = [];
  let offset = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    if (span.start < offset || span.end > text.length || span.end <= span.start) continue;
    segments.push({ text: text.slice(offset, span.start) }, { text: text.slice(span.start, span.end), span });
    offset = span.end;
  }
  return [...segments, { text: text.slice(offset) }].filter((segment) => segment.text);
}
