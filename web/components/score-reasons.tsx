// Shows the significance features of an event, and those that most affected its score.
import type { Event } from "../../src/core/event.ts";
import { formatInteger, formatPercent, formatPrecisePercent, formatTwoSignificantDigits } from "../lib/format.ts";
import { Section } from "./page.tsx";

const formatLog2Ratio = (log2Ratio: number) => `${formatTwoSignificantDigits(2 ** log2Ratio)}×`;
const formatLogRatio = (log: number) => `${formatTwoSignificantDigits(Math.exp(log))}×`;
const formatPercentagePoints = (difference: number) =>
  `${difference < 0 ? "−" : "+"}${formatInteger(Math.abs(difference) * 100)}\u00a0points`;

type FeatureDisplay = [label: string, format: (value: number) => string];

const FEATURE_DISPLAYS = new Map<string, FeatureDisplay>(
  Object.entries({
    UNI: ["Bursty terms", formatInteger],
    EDGE: ["Links for each term", formatTwoSignificantDigits],
    SIM: ["Similarity of its terms", formatTwoSignificantDigits],
    BST: ["Burstiness of its terms", formatTwoSignificantDigits],
    DF: ["Share of the day’s posts", formatPrecisePercent],
    UDF: ["Authors for each post", formatTwoSignificantDigits],
    HT: ["Hashtags in a post", formatTwoSignificantDigits],
    URL: ["Posts with a link", formatPercent],
    REP: ["Replies", formatPercent],
    MEN: ["Posts with a mention", formatPercent],
    CHS: ["Bursty terms in a post", formatTwoSignificantDigits],
    INF: ["Variety of wording", formatPercent],
    WIKI: ["Terms that Wikipedia links", formatTwoSignificantDigits],
    VOICES: ["Independent voices", formatInteger],
    REACH: ["Voices against a usual day’s posts", formatPrecisePercent],
    LLR: ["Surprise against history", formatTwoSignificantDigits],
    FRESH: ["Surprise against recent days", formatTwoSignificantDigits],
    FORCE: ["Surprise for a stream this size", formatTwoSignificantDigits],
    LIFT: ["Its terms against their usual level", formatLog2Ratio],
    RISE: ["Its terms against recent days", formatLog2Ratio],
    WEEK: ["Its terms against this weekday", formatLog2Ratio],
    CAPS: ["Terms written as names", formatPercent],
    TAGS: ["Terms written as hashtags", formatPercent],
    COPY: ["Copies and reposts", formatPercent],
    RT: ["Reposts", formatPercent],
    BUSY: ["Posts by its busiest author", formatPercent],
    PEAK: ["Posts in its four busiest hours", formatPercent],
    NAMED: ["Terms that describe it", formatInteger],
    SUDDEN: ["Break from the day’s rhythm", formatPercent],
    ECHO: ["Likeness of its posts", formatTwoSignificantDigits],
    HTX: ["Hashtags against the day’s posts", formatLogRatio],
    BANG: ["Exclamations against the day’s posts", formatPercentagePoints],
    COLON: ["Colons against the day’s posts", formatPercentagePoints],
    REPX: ["Replies against the day’s posts", formatPercentagePoints],
    LEN: ["Length against the day’s posts", formatLogRatio],
    RITE: ["Posts that greet or commemorate", formatPercent],
    TIGHT: ["Leading terms in a post", formatTwoSignificantDigits],
    AUDIENCE: ["Authors for a stream this size", formatTwoSignificantDigits],
    OWN: ["Use of its terms that is its own", formatPercent],
    FIGURES: ["Terms that are numbers", formatPercent],
    SURGE: ["Surge within the day", formatTwoSignificantDigits],
    URLX: ["Links against the day’s posts", formatPercentagePoints],
    MENX: ["Mentions against the day’s posts", formatPercentagePoints],
    QUESTION: ["Questions against the day’s posts", formatPercentagePoints],
    EMOJI: ["Emoji against the day’s posts", formatPercentagePoints],
    PERSONAL: ["“I” and “you” against the day’s posts", formatPercentagePoints],
    COLLECTIVE: ["“We” against the day’s posts", formatPercentagePoints],
    ALERT: ["News alerts against the day’s posts", formatPercentagePoints],
    ATTRIBUTION: ["Cited sources against the day’s posts", formatPercentagePoints],
    ALERTS: ["News alerts for a stream this size", formatTwoSignificantDigits],
    REGISTER: ["News vocabulary against the day’s posts", formatLogRatio],
    OUTLETS: ["Authors who report news, against the day’s", formatLogRatio],
    OVERLAP: ["Similarity to a larger event", formatTwoSignificantDigits],
  } satisfies Record<string, FeatureDisplay>),
);

/** Returns a feature's label and formatted value. A feature with no entry in FEATURE_DISPLAYS is labelled by its key. */
function describeFeature(feature: string, value: number): { label: string; formattedValue: string } {
  const [label, format] = FEATURE_DISPLAYS.get(feature) ?? [feature, formatTwoSignificantDigits];
  return { label, formattedValue: format(value) };
}

export function ScoreReasons({ event }: { event: Event }) {
  const maxWeight = Math.max(1, ...event.reasons.map(({ weight }) => Math.abs(weight)));
  return (
    <Section title="Why it scored as it did">
      <ul class="reasons">
        {event.reasons.map(({ feature, value, weight }) => {
          const { label, formattedValue } = describeFeature(feature, value);
          return (
            <li key={feature}>
              <span>
                {label}: <strong>{formattedValue}</strong>
              </span>
              <span class="note">{weight < 0 ? "lowers" : "raises"}</span>
              <span
                class="weight-bar"
                data-tone={weight < 0 ? "bad" : "good"}
                style={{ "--share": String(Math.abs(weight) / maxWeight) }}
              />
            </li>
          );
        })}
      </ul>
      <details>
        <summary>Every measure</summary>
        <table>
          <tbody>
            {Object.entries(event.features).map(([feature, value]) => {
              const { label, formattedValue } = describeFeature(feature, value);
              return (
                <tr key={feature}>
                  <th scope="row">
                    {label} {label !== feature && <span class="note">{feature}</span>}
                  </th>
                  <td class="number">{formattedValue}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </details>
    </Section>
  );
}
