// The hash URLs of the views.

/** Escapes a percent sign twice, because the router applies decodeURI to the path before `decodeSegment` runs. */
const encodeSegment = (text: string) => encodeURIComponent(text.replaceAll("%", "%25"));

export function decodeSegment(segment: string): string {
  return segment.replace(/%[0-7][\da-f]/gi, decodeURIComponent);
}

export const links = {
  newest: "#/",
  day: (date: string) => `#/days/${date}`,
  calendar: "#/calendar",
  event: (id: string) => `#/events/${encodeSegment(id)}`,
  terms: (...terms: string[]) => `#/terms/${terms.map(encodeSegment).join(",")}`,
  /** A term is one word, so text with several words links to a comparison of them. */
  words: (text: string): string => links.terms(...text.split(/\s+/)),
  entity: (name: string) => `#/entities/${encodeSegment(name)}`,
  labelEvents: "#/label/events",
  labelPosts: "#/label/posts",
  labelEvent: (id: string) => `#/label/events/${encodeSegment(id)}`,
  labelEventPosts: (id: string) => `#/label/posts/${encodeSegment(id)}`,
  agreement: "#/label/agreement",
  runs: "#/runs",
  run: (id: string) => `#/runs/${encodeSegment(id)}`,
};

export function navigate(link: string): void {
  location.assign(link);
}
