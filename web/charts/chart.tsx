// A Chart.js canvas that follows the style sheet's theme.
import {
  BarController,
  BarElement,
  CategoryScale,
  type ChartConfiguration,
  Chart as ChartJs,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";

ChartJs.register(
  BarController,
  BarElement,
  CategoryScale,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

const darkModeQuery = matchMedia("(prefers-color-scheme: dark)");

/** Resolves the CSS custom property `--name`, which a canvas cannot reference directly. */
export const getCssVariable = (name: string): string => getComputedStyle(document.body).getPropertyValue(`--${name}`);

function applyThemeDefaults() {
  const { defaults } = ChartJs;
  defaults.animation = false;
  defaults.maintainAspectRatio = false;
  defaults.locale = "en-GB";
  defaults.color = getCssVariable("muted");
  defaults.borderColor = getCssVariable("rule");
  defaults.font.family = getCssVariable("sans");
  Object.assign(defaults.interaction, { mode: "index", intersect: false });
  Object.assign(defaults.plugins.tooltip, {
    backgroundColor: getCssVariable("ink"),
    titleColor: getCssVariable("paper"),
    bodyColor: getCssVariable("paper"),
    padding: 10,
    boxPadding: 4,
  });
}

export type ChartConfig = ChartConfiguration<"bar" | "line", (number | null)[], string>;

export const createAxes = (formatTick?: (value: number) => string) => ({
  x: { grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 28 } },
  y: {
    beginAtZero: true,
    border: { display: false },
    grid: { drawTicks: false },
    ticks: {
      maxTicksLimit: 5,
      padding: 8,
      ...(formatTick ? { callback: (value: unknown) => formatTick(Number(value)) } : { precision: 0 }),
    },
  },
});

interface ChartProps {
  /** The text alternative, for screen readers. */
  label: string;
  size: "spark" | "medium" | "large";
  /** The chart is redrawn when this function's identity or the colour scheme changes, so memoise it. */
  buildConfig: () => ChartConfig;
}

export function Chart({ label, size, buildConfig }: ChartProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    let chart: { destroy(): void } | undefined;
    function redraw() {
      chart?.destroy();
      applyThemeDefaults();
      chart = canvas.current ? new ChartJs(canvas.current, buildConfig()) : undefined;
    }
    redraw();
    darkModeQuery.addEventListener("change", redraw);
    return () => {
      darkModeQuery.removeEventListener("change", redraw);
      chart?.destroy();
    };
  }, [buildConfig]);
  return (
    <div class="chart" data-size={size} role="img" aria-label={label}>
      <canvas ref={canvas} />
    </div>
  );
}
