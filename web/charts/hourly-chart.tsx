// Bar charts of an event's posts by hour.
import { useCallback } from "preact/hooks";
import type { Event } from "../../src/core/event.ts";
import { formatCount, formatHour } from "../lib/format.ts";
import { Chart, type ChartConfig, createAxes, getCssVariable } from "./chart.tsx";

/** The lowest maximum of a sparkline's y-axis, so that counts of 1 or 2 do not fill its height. */
const MIN_SPARKLINE_Y_MAX = 6;

export const getPeakHour = ({ timeline }: Event): number => timeline.indexOf(Math.max(...timeline));

const describeTimeline = (event: Event) =>
  `Posts by hour. The peak is ${formatCount(Math.max(...event.timeline), "post")} at ${formatHour(getPeakHour(event))}.`;

function buildBarConfig(event: Event, options: ChartConfig["options"]): ChartConfig {
  const peakHour = getPeakHour(event);
  const getBarColour = (postCount: number, hour: number) =>
    getCssVariable(
      postCount === 0 ? "rule" : !event.significant ? "faint" : hour === peakHour ? "accent" : "accent-mid",
    );
  const dataset = {
    label: "Posts",
    data: event.timeline,
    backgroundColor: event.timeline.map(getBarColour),
    categoryPercentage: 1,
    barPercentage: 0.78,
    minBarLength: 1.5,
    borderRadius: 1.5,
  };
  return {
    type: "bar",
    data: { labels: event.timeline.map((_, hour) => formatHour(hour)), datasets: [dataset] },
    options,
  };
}

export function Sparkline({ event }: { event: Event }) {
  const buildConfig = useCallback(
    () =>
      buildBarConfig(event, {
        events: [],
        scales: { x: { display: false }, y: { display: false, max: Math.max(MIN_SPARKLINE_Y_MAX, ...event.timeline) } },
      }),
    [event],
  );
  return <Chart size="spark" label={describeTimeline(event)} buildConfig={buildConfig} />;
}

export function HourlyChart({ event }: { event: Event }) {
  const buildConfig = useCallback(
    () => buildBarConfig(event, { scales: createAxes(), plugins: { tooltip: { displayColors: false } } }),
    [event],
  );
  return <Chart size="medium" label={describeTimeline(event)} buildConfig={buildConfig} />;
}
