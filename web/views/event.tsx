// One event: its posts, hourly chart, developments, first report, links, story, entities and score.
import type { Event } from "../../src/core/event.ts";
import { parseIdDate } from "../../src/core/events/ids.ts";
import { isNotFound } from "../api/client.ts";
import { useDayEvents, useEvent, useEventPosts, useStory } from "../api/queries.ts";
import { getPeakHour, HourlyChart } from "../charts/hourly-chart.tsx";
import { Stepper } from "../components/controls.tsx";
import { CollapsibleEvents } from "../components/event-list.tsx";
import { ArticleLink, ExternalLink, TermList } from "../components/links.tsx";
import { Badge, PageHeader, Section, StatList, Timestamp } from "../components/page.tsx";
import { Post, PostList, shortenUrl } from "../components/post.tsx";
import { ScoreReasons } from "../components/score-reasons.tsx";
import { EmptyState, LoadMoreButton, NotFound, QueryResult } from "../components/states.tsx";
import { formatCount, formatHour, formatInteger, formatLongDate, formatPercent } from "../lib/format.ts";
import { links } from "../lib/links.ts";

function EventPosts({ event }: { event: Event }) {
  const posts = useEventPosts(event.id);
  return (
    <Section
      title="Posts"
      note={
        <span>
          A varied sample, with <mark>salient entities</mark> marked
        </span>
      }
    >
      <QueryResult query={posts}>
        {(items) => (items.length > 0 ? <PostList posts={items} /> : <EmptyState title="No posts are kept" />)}
      </QueryResult>
      <LoadMoreButton query={posts}>Show more posts</LoadMoreButton>
    </Section>
  );
}

function Developments({ event }: { event: Event }) {
  if (event.developments.length === 0) return null;
  return (
    <Section title="Developments">
      <ol class="developments">
        {event.developments.map(({ time, terms, postCount, headline }) => (
          <li key={headline.id}>
            <div class="row">
              <strong>
                <Timestamp time={time} />
              </strong>
              <span class="note">{formatCount(postCount, "post")}</span>
              <TermList terms={terms} />
            </div>
            <Post post={{ ...headline, entities: [] }} />
          </li>
        ))}
      </ol>
    </Section>
  );
}

function FirstReport({ event }: { event: Event }) {
  if (!event.firstPost) return null;
  return (
    <Section title="First report">
      <Post post={{ ...event.firstPost, entities: [] }} />
    </Section>
  );
}

function TopLinks({ event }: { event: Event }) {
  if (event.topLinks.length === 0) return null;
  return (
    <Section title="Top links">
      <ul class="pairs">
        {event.topLinks.map(({ url, postCount }) => (
          <li key={url}>
            <bdi class="top-link">
              <ExternalLink to={url}>{shortenUrl(url)}</ExternalLink>
            </bdi>
            <span class="note">{formatCount(postCount, "post")}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Story({ event }: { event: Event }) {
  const story = useStory(event.storyId);
  return (
    <Section title="The story">
      <QueryResult query={story}>
        {(events) =>
          events.length > 1 ? (
            <CollapsibleEvents events={events} currentId={event.id} collapsedCount={4} />
          ) : (
            <p class="note">No other day has an event in this story.</p>
          )
        }
      </QueryResult>
    </Section>
  );
}

function EventEntities({ event }: { event: Event }) {
  if (event.entities.length === 0) return null;
  return (
    <Section title="Who and what" note="Salience">
      <ul class="pairs">
        {event.entities.map((entity) => (
          <li key={entity.name}>
            <span>
              <a href={links.entity(entity.name)} dir="auto">
                {entity.name}
              </a>
              <ArticleLink entity={entity} />
            </span>
            <span class="note">{formatPercent(entity.salience)}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function EventStepper({ event }: { event: Event }) {
  const dayEvents = useDayEvents(event.date).data ?? [];
  const getEventLink = (rank: number) => dayEvents[rank - 1] && links.event(dayEvents[rank - 1].id);
  return <Stepper noun="event" previous={getEventLink(event.rank - 1)} next={getEventLink(event.rank + 1)} />;
}

function EventPage({ event }: { event: Event }) {
  const kicker = (
    <>
      <a href={links.day(event.date)}>{formatLongDate(event.date)}</a> · No. {event.rank}
    </>
  );
  const score = (
    <span class="row">
      {formatPercent(event.score)}
      <Badge tone={event.significant ? "good" : undefined}>{event.significant ? "Significant" : "Minor"}</Badge>
    </span>
  );
  return (
    <div class="columns">
      <div>
        <PageHeader long kicker={kicker} title={event.title}>
          <TermList terms={event.terms} />
        </PageHeader>
        <div class="spread">
          <StatList
            stats={{
              Posts: formatInteger(event.postCount),
              Authors: event.authorCount > 0 && formatInteger(event.authorCount),
              Peak: formatHour(getPeakHour(event)),
              Score: score,
            }}
          />
          <div class="actions">
            <EventStepper event={event} />
          </div>
        </div>
        <div class="column">
          <Section
            title="Hour by hour"
            note={<a href={links.terms(...event.terms.slice(0, 3))}>Its terms day by day</a>}
          >
            <HourlyChart event={event} />
          </Section>
          <Developments event={event} />
          <EventPosts event={event} />
        </div>
      </div>
      <div class="column">
        <FirstReport event={event} />
        <Story event={event} />
        <EventEntities event={event} />
        <TopLinks event={event} />
        <ScoreReasons event={event} />
        <Section title="Teach the models">
          <div class="actions">
            <a class="button" href={links.labelEvent(event.id)}>
              Label this event
            </a>
            <a class="button" href={links.labelEventPosts(event.id)}>
              Label its posts
            </a>
          </div>
        </Section>
      </div>
    </div>
  );
}

export function EventView({ id }: { id: string }) {
  const event = useEvent(id);
  const date = parseIdDate(id);
  if (!isNotFound(event.error)) return <QueryResult query={event}>{(data) => <EventPage event={data} />}</QueryResult>;
  return (
    <NotFound title="No such event">
      An event can change when its day is detected again. See{" "}
      <a href={date ? links.day(date) : links.newest}>{date ? formatLongDate(date) : "the newest day"}</a>.
    </NotFound>
  );
}
