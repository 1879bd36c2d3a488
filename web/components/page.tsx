// The elements that views are laid out with.
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { useStreamSettings } from "../api/queries.ts";
import { formatTimestamp } from "../lib/format.ts";
import { detectTextDirection } from "../lib/text.ts";

const LONG_TITLE_LENGTH = 140;

interface PageHeaderProps {
  title: string;
  kicker?: ComponentChildren;
  actions?: ComponentChildren;
  /** For a title that is a whole post. */
  long?: boolean;
  children?: ComponentChildren;
}

/** A view's heading. It also sets the document title. */
export function PageHeader({ title, kicker, actions, long, children }: PageHeaderProps) {
  useEffect(() => {
    document.title = `${title.slice(0, LONG_TITLE_LENGTH)} · Burstline`;
  }, [title]);
  return (
    <header class="page-head">
      {kicker && <p class="kicker">{kicker}</p>}
      <h1
        dir={detectTextDirection(title)}
        class={long ? (title.length > LONG_TITLE_LENGTH ? "long longer" : "long") : undefined}
      >
        {title}
      </h1>
      {children && <div class="subtitle">{children}</div>}
      {actions && <div class="actions">{actions}</div>}
    </header>
  );
}

export function Section(props: { title: string; note?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="section">
      <header>
        <h2>{props.title}</h2>
        {props.note && <div class="note row">{props.note}</div>}
      </header>
      {props.children}
    </section>
  );
}

/** Omits the entries of `stats` whose values are falsy. */
export function StatList({ stats }: { stats: Record<string, ComponentChildren> }) {
  const entries = Object.entries(stats).filter(([, value]) => value);
  return (
    <dl class="figures">
      {entries.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Badge({ tone, children }: { tone?: "accent" | "good" | "bad" | "warn"; children: ComponentChildren }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function TableHead({ textColumns, numberColumns }: { textColumns: string[]; numberColumns: string[] }) {
  return (
    <thead>
      <tr>
        {[...textColumns, ...numberColumns].map((name, index) => (
          <th key={name} scope="col" class={index < textColumns.length ? undefined : "number"}>
            {name}
          </th>
        ))}
      </tr>
    </thead>
  );
}

/** Shows `time` in the stream's time zone, which the days and the hourly charts also use. */
export function Timestamp({ time }: { time: string }) {
  const settings = useStreamSettings();
  return <time dateTime={time}>{settings.isPending ? "" : formatTimestamp(time, settings.data?.timezone)}</time>;
}
