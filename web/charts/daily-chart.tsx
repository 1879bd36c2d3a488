import type { Plugin } from "chart.js";
import { useCallback } from "preact/hooks";
import { formatInteger, formatLongDate, formatShortDate } from "../lib/format.ts";
import { links, navigate } from "../lib/links.ts";
import { Chart, type ChartConfig, createAxes, getCssVariable } from "./chart.tsx";

export interface Series {
  name: string;
  /** One for each date; null where the day has no data. */
  values: (number | null)[];
  bursty?: boolean[];
}

const getSeriesColour = (seriesIndex: number) => getCssVariable(`series-${seriesIndex}`);
/** A value between two nulls has no line segment, so it needs a point marker. */
const isIsolated = (values: Series["values"], day: number) => (values[day - 1] ?? values[day + 1] ?? null) === null;
const DASH_PATTERNS = [[], [], [7, 3], [2, 3], [10, 3, 2, 3]];

/** Shades the first series' bursty days. Overlapping shades are illegible, so other series have only point markers. */
function createBurstShadingPlugin([{ bursty = [] }]: Series[]): Plugin {
  return {
    id: "shading",
    beforeDatasetsDraw({ ctx, chartArea, scales }) {
      const width = chartArea.width / bursty.length;
      ctx.save();
      ctx.globalAlpha = 0.15;
      ctx.fillStyle = getSeriesColour(0);
      // Fill one path, so that anti-aliasing leaves no line between adjacent days.
      ctx.beginPath();
      for (const [day, isBursty] of bursty.entries())
        if (isBursty) ctx.rect(scales.x.getPixelForValue(day) - width / 2, chartArea.top, width, chartArea.height);
      ctx.fill();
      ctx.restore();
    },
  };
}

interface DailyChartProps {
  type: "line" | "bar";
  size: "medium" | "large";
  label: string;
  dates: string[];
  series: Series[];
  format?: (value: number) => string;
}

/** Values by day. A click opens the day. */
export function DailyChart({ type, size, label, dates, series, format }: DailyChartProps) {
  const buildConfig = useCallback((): ChartConfig => {
    const { x, y } = createAxes(format);
    const datasets = series.map(({ name, values, bursty }, index) => ({
      label: name,
      data: values,
      borderColor: getSeriesColour(index),
      backgroundColor: getSeriesColour(index),
      borderWidth: type === "line" ? 2 : 0,
      borderDash: DASH_PATTERNS[index],
      borderJoinStyle: "round" as const,
      maxBarThickness: 36,
      pointRadius: ({ chart, dataIndex: day }: { chart: { width: number }; dataIndex: number }) =>
        bursty?.[day] ? Math.min(3.5, 1.5 + chart.width / values.length / 8) : Number(isIsolated(values, day)),
    }));
    return {
      type,
      data: { labels: dates.map(formatShortDate), datasets },
      plugins: [createBurstShadingPlugin(series)],
      options: {
        scales: { x: { ...x, offset: true }, y },
        // Navigate only on devices with hover: on a touch screen, a tap shows the tooltip.
        onClick: (_, [point]) =>
          point && matchMedia("(hover: hover)").matches && navigate(links.day(dates[point.index])),
        plugins: {
          tooltip: {
            callbacks: {
              title: ([point]) => point && formatLongDate(dates[point.dataIndex]),
              label: ({ datasetIndex, dataIndex, raw }) => {
                const { name, bursty } = series[datasetIndex];
                const value = raw === null ? "no data" : (format ?? formatInteger)(Number(raw));
                return `${name}: ${value}${bursty?.[dataIndex] ? " (bursty)" : ""}`;
              },
            },
          },
        },
      },
    };
  }, [type, dates, series, format]);
  return <Chart size={size} label={label} buildConfig={buildConfig} />;
}
