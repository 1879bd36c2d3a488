// Builds the published event from a scored candidate and its posts.
import { selectEventEntities } from "../entities/event-entities.ts";
import type { Candidate, Event, PublicPost, ScoredCandidate, TaggedPost } from "../event.ts";
import type { LocalDay } from "../local-time.ts";
import { type LinkShare, selectTopLinks } from "../posts/links.ts";
import type { PostRef } from "../posts/post.ts";
import { buildEventId } from "./ids.ts";
import { buildTitle } from "./title.ts";

// An event is one table item, and its write cost grows with its size.
const MAX_SAMPLE_COUNT = 4;
const MAX_TEXT_LENGTH = 1000;

/** Omits the entities, and truncates the text without splitting a surrogate pair. */
export function buildExcerpt({ id, createdAt, user, text, url }: PublicPost): PublicPost {
  const excerpt = text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH).replace(/\p{Cs}$/u, "")}…` : text;
  return { id, createdAt, user, text: excerpt, url };
}

const buildSample = (post: TaggedPost): TaggedPost => ({
  ...buildExcerpt(post),
  entities: post.entities.filter(({ salient, end }) => salient && end <= MAX_TEXT_LENGTH),
});

/** The title and the headline of an event whose tagged posts are `posts`, the headline first. */
export const buildHeading = (posts: PublicPost[], terms: string[]): Pick<Event, "title" | "headline"> => ({
  title: buildTitle(
    posts.map(({ text }) => text),
    terms,
  ),
  headline: buildExcerpt(posts[0]),
});

/** Returns the event fields that derive from `posts`, whose first is the headline, and each entity's alias keys. */
export function summariseTaggedPosts(posts: TaggedPost[], terms: string[]) {
  const entities = selectEventEntities(posts, terms);
  return {
    ...buildHeading(posts, terms),
    entities: entities.map(({ name, salience, link }) => ({ name, salience, link })),
    samples: posts.slice(1, 1 + MAX_SAMPLE_COUNT).map(buildSample),
    entityKeys: entities.map(({ keys }) => keys),
  };
}

/** Every post whose text the published event needs. */
export const listCitedPosts = ({ posts, firstPost, developments = [] }: Candidate): PostRef[] => [
  ...posts,
  ...(firstPost ? [firstPost] : []),
  ...developments.map(({ headline }) => headline),
];

/**
 * Returns the event, whose `storyId` is assigned at publication, its tagged posts and each entity's alias keys.
 * `getPost` must resolve each of `listCitedPosts(candidate)`.
 */
export function buildEvent(
  day: LocalDay,
  rank: number,
  candidate: ScoredCandidate,
  getPost: (ref: PostRef) => TaggedPost,
  linkShares: LinkShare[],
) {
  const { score, significant, terms, postCount, authorCount, features, reasons, timeline } = candidate;
  const posts = candidate.posts.map(getPost);
  const { title, headline, entities, samples, entityKeys } = summariseTaggedPosts(posts, terms);
  const developments = (candidate.developments ?? []).map(({ secondOfDay, headline, ...development }) => ({
    time: new Date(day.start + 1000 * secondOfDay).toISOString(),
    ...development,
    headline: buildExcerpt(getPost(headline)),
  }));
  const event: Omit<Event, "storyId" | "isContinuing"> = {
    id: buildEventId(day.date, terms),
    date: day.date,
    rank,
    score,
    significant,
    title,
    terms,
    postCount,
    authorCount,
    headline,
    firstPost: candidate.firstPost ? buildExcerpt(getPost(candidate.firstPost)) : null,
    topLinks: selectTopLinks(linkShares),
    developments,
    entities,
    features,
    reasons,
    timeline,
    samples,
  };
  return { event, posts, entityKeys };
}
