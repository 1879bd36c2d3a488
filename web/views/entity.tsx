// One entity: its daily counts, events and posts.
import { useMemo } from "preact/hooks";
import type { EntityHistory } from "../../src/api/schemas.ts";
import { toEntityKey } from "../../src/core/entities/entity-key.ts";
import { useEntityEvents, useEntityHistory, useEntityPosts, useStreamSettings } from "../api/queries.ts";
import { DailyChart } from "../charts/daily-chart.tsx";
import { DatedEvents } from "../components/event-list.tsx";
import { ExternalLink } from "../components/links.tsx";
import { PageHeader, Section } from "../components/page.tsx";
import { type PeriodSelection, PeriodSelector } from "../components/period-selector.tsx";
import { PostList } from "../components/post.tsx";
import { EmptyState, LoadMoreButton, QueryResult } from "../components/states.tsx";
import { formatCount } from "../lib/format.ts";
import { links } from "../lib/links.ts";
import { parseHttpsUrl } from "../lib/text.ts";

function formatTotals({ days }: EntityHistory) {
  const sumField = (field: "events" | "posts") => days.reduce((sum, day) => sum + day[field], 0);
  return `Salient in ${formatCount(sumField("events"), "event")} and ${formatCount(sumField("posts"), "tagged post")}`;
}

function EntityChart({ history, dates }: { history: EntityHistory; dates: string[] }) {
  const tagging = useStreamSettings().data?.tagging;
  const series = useMemo(() => {
    const postCountByDate = new Map(history.days.map((day) => [day.date, day.posts]));
    return [{ name: "Tagged posts", values: dates.map((date) => postCountByDate.get(date) ?? null) }];
  }, [history, dates]);
  if (!history.days.some(({ events, posts }) => events + posts > 0))
    return (
      <EmptyState title="Not salient in this period">
        Look at <a href={links.words(history.name)}>its words day by day</a> instead.
      </EmptyState>
    );
  return (
    <>
      <DailyChart
        type="bar"
        size="medium"
        label={`Tagged posts each day. ${formatTotals(history)}.`}
        dates={dates}
        series={series}
      />
      <p class="note caption">
        Posts in which it is salient{tagging === "events" && ", among each event’s sample of posts"}. Click a day to
        open it.
      </p>
    </>
  );
}

function EntityPage({ name, period, dates, picker }: { name: string } & PeriodSelection) {
  const history = useEntityHistory(name, period);
  const events = useEntityEvents(name, period);
  const posts = useEntityPosts(name, period);
  const mentions = [...(events.data ?? []), ...(posts.data ?? [])]
    .flatMap(({ entities }) => entities)
    .filter((entity) => toEntityKey(entity.name) === toEntityKey(name));
  const articleUrl = mentions.find(({ link }) => parseHttpsUrl(link))?.link;
  const emptyNote = <p class="note">None in this period.</p>;
  return (
    <>
      <PageHeader
        kicker="Entity"
        title={name}
        actions={articleUrl && <ExternalLink to={articleUrl}>Wikipedia article</ExternalLink>}
      >
        {history.data ? formatTotals(history.data) : "\u00a0"}
      </PageHeader>
      <div class="column">
        <Section title="Day by day" note={picker}>
          <QueryResult query={history}>{(data) => <EntityChart history={data} dates={dates} />}</QueryResult>
        </Section>
        <div class="columns even">
          <Section title="Events">
            <QueryResult query={events}>
              {(items) => (items.length > 0 ? <DatedEvents events={items} /> : emptyNote)}
            </QueryResult>
            <LoadMoreButton query={events}>Show earlier events</LoadMoreButton>
          </Section>
          <Section title="Posts">
            <QueryResult query={posts}>
              {(items) => (items.length > 0 ? <PostList posts={items} /> : emptyNote)}
            </QueryResult>
            <LoadMoreButton query={posts}>Show earlier posts</LoadMoreButton>
          </Section>
        </div>
      </div>
    </>
  );
}

export function EntityView({ name }: { name: string }) {
  return <PeriodSelector>{(selection) => <EntityPage name={name} {...selection} />}</PeriodSelector>;
}
