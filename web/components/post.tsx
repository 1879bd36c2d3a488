// Posts, with their entities and URLs as links.
import type { ComponentChildren } from "preact";
import type { Mention, TaggedPost } from "../../src/core/event.ts";
import { formatPercent } from "../lib/format.ts";
import { links } from "../lib/links.ts";
import { detectTextDirection, parseHttpsUrl, splitAtSpans, URL_PATTERN } from "../lib/text.ts";
import { ArticleLink, ExternalLink } from "./links.tsx";
import { Timestamp } from "./page.tsx";

const MAX_URL_DISPLAY_LENGTH = 40;

/** Truncates only an https URL's path. The host stays visible, and other URLs, shown as plain text, can be copied. */
export function shortenUrl(text: string): string {
  const url = parseHttpsUrl(text);
  if (!url) return text;
  const { host, pathname, search } = new URL(url);
  const maxPathLength = Math.max(0, MAX_URL_DISPLAY_LENGTH - host.length);
  const path = (pathname + search).replace(/^\/$/, "");
  return host + (path.length > maxPathLength ? `${path.slice(0, maxPathLength)}…` : path);
}

function LinkifiedText({ text }: { text: string }) {
  const urlSpans = [...text.matchAll(URL_PATTERN)].map(({ index, 0: url }) => ({
    start: index,
    end: index + url.length,
  }));
  return (
    <>
      {splitAtSpans(text, urlSpans).map(({ text, span }) =>
        span ? (
          <bdi key={span.start}>
            <ExternalLink to={text}>{shortenUrl(text)}</ExternalLink>
          </bdi>
        ) : (
          text
        ),
      )}
    </>
  );
}

function SalientEntity({ mention, text }: { mention: Mention; text: string }) {
  return (
    <mark>
      <a href={links.entity(mention.name)} title={`Salience ${formatPercent(mention.salience)}`}>
        {text}
      </a>
      <ArticleLink entity={mention} />
    </mark>
  );
}

/** A post with its salient entities marked, unless `children` replaces its text. */
export function Post({ post, children }: { post: TaggedPost; children?: ComponentChildren }) {
  const salientMentions = post.entities.filter((mention) => mention.salient);
  return (
    <article class="post">
      <header>
        {post.user && <bdi class="author">{post.user}</bdi>}
        <Timestamp time={post.createdAt} />
        {post.url && <ExternalLink to={post.url}>Original</ExternalLink>}
      </header>
      <p dir={detectTextDirection(post.text)}>
        {children ??
          splitAtSpans(post.text, salientMentions).map(({ text, span }) =>
            span ? <SalientEntity key={span.start} mention={span} text={text} /> : <LinkifiedText text={text} />,
          )}
      </p>
    </article>
  );
}

export function PostList({ posts }: { posts: TaggedPost[] }) {
  return (
    <div class="posts">
      {posts.map((post) => (
        <Post key={post.id} post={post} />
      ))}
    </div>
  );
}
