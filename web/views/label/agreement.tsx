// Inter-labeller agreement, for significance and for salience.
import type { SalienceSummary, SignificanceSummary } from "../../../src/api/schemas.ts";
import { useSalienceSummary, useSignificanceSummary } from "../../api/labels.ts";
import { Section, StatList, TableHead } from "../../components/page.tsx";
import { EmptyState, QueryResult } from "../../components/states.tsx";
import { formatCount, formatInteger, formatPercent } from "../../lib/format.ts";
import { links } from "../../lib/links.ts";
import { LabellingLayout } from "./layout.tsx";

type Summary = SignificanceSummary | SalienceSummary;

function LabellerPairTable({ pairs }: { pairs: Summary["agreement"]["pairs"] }) {
  return (
    <table>
      <TableHead textColumns={["Labellers"]} numberColumns={["Both judged", "Agreed", "Kappa"]} />
      <tbody>
        {pairs.map((pair) => {
          const sharedCount = "events" in pair ? pair.events : pair.candidates;
          return (
            <tr key={pair.labellers.join("\n")}>
              <th scope="row">
                <bdi>{pair.labellers[0]}</bdi> and <bdi>{pair.labellers[1]}</bdi>
              </th>
              <td class="number">{formatCount(sharedCount, "events" in pair ? "event" : "candidate")}</td>
              <td class="number">{formatPercent(pair.agreed / sharedCount)}</td>
              <td class="number">{pair.kappa?.toFixed(2) ?? "–"}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Agreement({ summary, startLink }: { summary: Summary; startLink: string }) {
  const { labellers, agreement } = summary;
  const eventSummary = "events" in summary ? summary : undefined;
  if (labellers.length === 0)
    return (
      <EmptyState title="No labels yet">
        <a href={startLink}>Start labelling</a>
      </EmptyState>
    );
  return (
    <>
      <StatList
        stats={{
          Labelled: formatInteger("events" in summary ? summary.events : summary.posts),
          Labellers: formatInteger(labellers.length),
          "Mean kappa": agreement.meanKappa?.toFixed(2),
          "Labels whose event is gone": eventSummary?.unmatched,
        }}
      />
      <div class="stack">
        <ul class="chips" aria-label="Labellers">
          {labellers.map(({ labeller, labels }) => (
            <li key={labeller} class="chip">
              <bdi>{labeller}</bdi> <span class="note">{formatCount(labels, "label")}</span>
            </li>
          ))}
        </ul>
        {agreement.pairs.length > 0 ? (
          <LabellerPairTable pairs={agreement.pairs} />
        ) : (
          <p class="note">Agreement appears once two labellers have judged the same thing.</p>
        )}
      </div>
    </>
  );
}

export function AgreementView() {
  return (
    <LabellingLayout
      title="Do labellers agree?"
      instructions="Cohen’s kappa is 1 when two always agree, and 0 when they do no better than chance."
    >
      <div class="column">
        <Section title="Significance of events">
          <QueryResult query={useSignificanceSummary()}>
            {(summary) => <Agreement summary={summary} startLink={links.labelEvents} />}
          </QueryResult>
        </Section>
        <Section title="Salience in posts">
          <QueryResult query={useSalienceSummary()}>
            {(summary) => <Agreement summary={summary} startLink={links.labelPosts} />}
          </QueryResult>
        </Section>
      </div>
    </LabellingLayout>
  );
}
