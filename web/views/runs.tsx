// The list of runs with the form that starts one, and one run's report.
import { useState } from "preact/hooks";
import type { RunView } from "../../src/api/schemas.ts";
import { type CalendarDay, useDays } from "../api/queries.ts";
import { useRun, useRuns, useStartRun } from "../api/runs.ts";
import { Badge, PageHeader, Section, StatList, TableHead, Timestamp } from "../components/page.tsx";
import { EmptyState, ErrorNotice, LoadMoreButton, Notice, QueryResult } from "../components/states.tsx";
import {
  formatDuration,
  formatInteger,
  formatMediumDate,
  formatTwoSignificantDigits,
  formatWeekdayDate,
} from "../lib/format.ts";
import { links } from "../lib/links.ts";

const STATE_BADGES = {
  running: ["Running", "accent"],
  succeeded: ["Succeeded", "good"],
  failed: ["Failed", "bad"],
  interrupted: ["Interrupted", "warn"],
} as const;

function RunStateBadge({ run }: { run: RunView }) {
  const [name, tone] = STATE_BADGES[run.state];
  return <Badge tone={tone}>{name}</Badge>;
}

function formatRunTitle({ request: { from, to, nightly, uploads, ingestOnly } }: RunView): string {
  if (from && to) return `Detect ${formatMediumDate(from)}${from === to ? "" : ` to ${formatMediumDate(to)}`}`;
  if (nightly) return "Nightly run";
  if (uploads) return ingestOnly ? "Store new posts" : "Store and detect new posts";
  return "Catch up";
}

const formatRunDuration = ({ startedAt, endedAt }: RunView): string | undefined =>
  endedAt && formatDuration(Date.parse(endedAt) - Date.parse(startedAt));

const PHASE_LABELS = {
  reading: "Reading files",
  counting: "Counting terms",
  detecting: "Detecting events",
  publishing: "Publishing",
};

function ProgressSection({ progress }: Pick<RunView, "progress">) {
  const current = progress?.total ? progress : undefined;
  return (
    <Section title="Progress">
      <label for="progress">
        {current
          ? `${PHASE_LABELS[current.phase]}: ${formatInteger(current.done)} of ${formatInteger(current.total)}`
          : "Starting"}
      </label>
      <progress id="progress" value={current?.done ?? 0} max={current?.total ?? 1} />
    </Section>
  );
}

function RunErrors({ run: { error, days, input } }: { run: RunView }) {
  const messages = [
    error,
    ...(days?.failed ?? []).map(({ date, cause }) => `${formatMediumDate(date)} failed: ${cause}`),
    ...(input?.troubled ?? []).map(({ name, error }) => error && `${name}: ${error}`),
    days?.continueFrom &&
      `The days from ${formatMediumDate(days.continueFrom)} did not fit in this run. Start another for them.`,
  ];
  return messages.filter(Boolean).map((message) => (
    <Notice key={message}>
      <p>{message}</p>
    </Notice>
  ));
}

function RunPage({ run }: { run: RunView }) {
  const publishedDates = run.days?.published ?? [];
  const skippedCount = Object.values(run.input?.skipped ?? {}).reduce((sum, count) => sum + count, 0);
  return (
    <>
      <PageHeader kicker={<a href={links.runs}>Runs</a>} title={formatRunTitle(run)}>
        <p class="row">
          <span role="status">
            <RunStateBadge run={run} />
          </span>
          <span>
            Started <Timestamp time={run.startedAt} />
          </span>
        </p>
      </PageHeader>
      <RunErrors run={run} />
      <StatList
        stats={{
          Took: formatRunDuration(run),
          "Days published": run.days && formatInteger(publishedDates.length),
          "Posts read": run.input && formatInteger(run.input.posts),
          "Records skipped": skippedCount > 0 && formatInteger(skippedCount),
          "At AWS list prices": run.usage && `$${formatTwoSignificantDigits(run.usage.costUsd)}`,
        }}
      />
      {run.state === "running" && <ProgressSection progress={run.progress} />}
      {run.state === "succeeded" && publishedDates.length === 0 && !run.input && (
        <EmptyState title="Nothing to publish">
          No day of this run had posts to detect, or a later run got there first.
        </EmptyState>
      )}
      {publishedDates.length > 0 && (
        <Section title="Days published">
          <ul class="chips">
            {publishedDates.map((date) => (
              <li key={date}>
                <a class="chip" href={links.day(date)}>
                  {formatWeekdayDate(date)}
                </a>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

export function RunReportView({ id }: { id: string }) {
  return <QueryResult query={useRun(id)}>{(run) => <RunPage run={run} />}</QueryResult>;
}

function StartRunForm({ days }: { days: CalendarDay[] }) {
  const newestDate = days.at(-1)?.date ?? "";
  const [from, setFrom] = useState(newestDate);
  const [to, setTo] = useState(newestDate);
  const startRun = useStartRun();
  function handleSubmit(event: SubmitEvent) {
    event.preventDefault();
    if (!startRun.isPending) startRun.mutate({ from, to });
  }
  return (
    <form class="stack" onSubmit={handleSubmit}>
      <div class="fields">
        <label>
          First day
          <input type="date" required value={from} onInput={(event) => setFrom(event.currentTarget.value)} />
        </label>
        <label>
          Last day
          <input type="date" required min={from} value={to} onInput={(event) => setTo(event.currentTarget.value)} />
        </label>
      </div>
      <button type="submit" class="primary">
        {startRun.isPending ? "Starting…" : "Start run"}
      </button>
      {startRun.error && <ErrorNotice error={startRun.error} />}
      <p class="note">
        Detects those days again with the present settings and models. Each day keeps its events until the new ones are
        ready.
      </p>
      <button type="button" disabled={startRun.isPending} onClick={() => startRun.mutate({ resume: true })}>
        Catch up
      </button>
      <p class="note">Detects only the days that have new posts or have failed.</p>
    </form>
  );
}

function RunTable({ runs }: { runs: RunView[] }) {
  if (runs.length === 0) return <EmptyState title="No runs yet">Runs are listed here for 90 days.</EmptyState>;
  return (
    <table>
      <TableHead textColumns={["Run", "State"]} numberColumns={["Took"]} />
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <th scope="row">
              <a href={links.run(run.id)}>{formatRunTitle(run)}</a>
              <p class="note">
                <Timestamp time={run.startedAt} />
              </p>
            </th>
            <td>
              <RunStateBadge run={run} />
            </td>
            <td class="number">{formatRunDuration(run)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function RunsView() {
  const runs = useRuns();
  return (
    <>
      <PageHeader title="Runs" />
      <div class="columns side-first">
        <Section title="Start a run">
          <QueryResult query={useDays()}>{(days) => <StartRunForm days={days} />}</QueryResult>
        </Section>
        <Section title="History">
          <QueryResult query={runs}>{(items) => <RunTable runs={items} />}</QueryResult>
          <LoadMoreButton query={runs}>Show earlier runs</LoadMoreButton>
        </Section>
      </div>
    </>
  );
}
