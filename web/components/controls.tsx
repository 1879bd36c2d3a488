// Icons and navigation controls.
import { useLocation } from "wouter-preact";
import { useKeyboardShortcuts } from "../lib/keyboard.ts";
import { navigate } from "../lib/links.ts";

const ICON_PATHS = {
  previous: "M10 3 5 8l5 5",
  next: "m6 3 5 5-5 5",
  close: "m4 4 8 8m0-8-8 8",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0Zm-1 3.5L14 14",
};

export function Icon({ name }: { name: keyof typeof ICON_PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}

interface StepperProps {
  /** The kind of item, such as "day", for the buttons' labels. */
  noun: string;
  previous?: string;
  next?: string;
}

/** Buttons and arrow keys that navigate to the URLs `previous` and `next`. */
export function Stepper({ noun, previous, next }: StepperProps) {
  const navigateToPrevious = () => previous && navigate(previous);
  const navigateToNext = () => next && navigate(next);
  useKeyboardShortcuts({ ArrowLeft: navigateToPrevious, ArrowRight: navigateToNext });
  return (
    <>
      <button
        type="button"
        class="square"
        aria-label={`Previous ${noun}`}
        title={`Previous ${noun} (←)`}
        disabled={!previous}
        onClick={navigateToPrevious}
      >
        <Icon name="previous" />
      </button>
      <button
        type="button"
        class="square"
        aria-label={`Next ${noun}`}
        title={`Next ${noun} (→)`}
        disabled={!next}
        onClick={navigateToNext}
      >
        <Icon name="next" />
      </button>
    </>
  );
}

interface SegmentedControlProps<Option> {
  label: string;
  options: Option[];
  value: Option;
  onChange: (option: Option) => void;
}

export function SegmentedControl<Option extends string>({
  label,
  options,
  value,
  onChange,
}: SegmentedControlProps<Option>) {
  return (
    <fieldset class="switch" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}

interface Tab {
  name: string;
  link: string;
  /** Matches the paths on which the tab is current. By default, those that start with `link`. */
  pathPattern?: RegExp;
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  const [path] = useLocation();
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ name, link, pathPattern }) => (
        <a
          key={link}
          href={link}
          aria-current={(pathPattern?.test(path) ?? `#${path}`.startsWith(link)) ? "page" : undefined}
        >
          {name}
        </a>
      ))}
    </nav>
  );
}
