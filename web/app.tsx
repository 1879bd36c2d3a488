// The page layout and the routes.
import type { ComponentChildren } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { Route, Switch, useLocation } from "wouter-preact";
import { useStreamSettings } from "./api/queries.ts";
import { Tabs } from "./components/controls.tsx";
import { SearchBox } from "./components/search-box.tsx";
import { ErrorNotice, NotFound } from "./components/states.tsx";
import { decodeSegment, links, navigate } from "./lib/links.ts";
import { CalendarView } from "./views/calendar.tsx";
import { DayView } from "./views/day.tsx";
import { EntityView } from "./views/entity.tsx";
import { EventView } from "./views/event.tsx";
import { AgreementView } from "./views/label/agreement.tsx";
import { LabelEventsView } from "./views/label/events.tsx";
import { LabelPostsView } from "./views/label/posts.tsx";
import { RunReportView, RunsView } from "./views/runs.tsx";
import { TermsView } from "./views/terms.tsx";

/** Matches the URLs that `links` builds. `key` remounts a view, resetting its state, when its parameter changes. */
function Routes() {
  return (
    <Switch>
      <Route path="/">{() => <DayView />}</Route>
      <Route path="/days/:date">{({ date }) => <DayView date={date} />}</Route>
      <Route path="/calendar" component={CalendarView} />
      <Route path="/events/:id">{({ id }) => <EventView key={id} id={decodeSegment(id)} />}</Route>
      <Route path="/terms/:terms">{({ terms }) => <TermsView terms={terms.split(",").map(decodeSegment)} />}</Route>
      <Route path="/entities/:name">{({ name }) => <EntityView key={name} name={decodeSegment(name)} />}</Route>
      <Route path="/label/events/:id?">
        {({ id }) => <LabelEventsView key={id} eventId={id && decodeSegment(id)} />}
      </Route>
      <Route path="/label/posts/:id?">
        {({ id }) => <LabelPostsView key={id} eventId={id && decodeSegment(id)} />}
      </Route>
      <Route path="/label/agreement" component={AgreementView} />
      <Route path="/runs" component={RunsView} />
      <Route path="/runs/:id">{({ id }) => <RunReportView key={id} id={decodeSegment(id)} />}</Route>
      <Route>
        <NotFound title="No such page">
          See <a href={links.newest}>the newest day</a>.
        </NotFound>
      </Route>
    </Switch>
  );
}

const SECTIONS = [
  { name: "Briefing", link: links.newest, pathPattern: /^\/($|days|events)/ },
  { name: "Calendar", link: links.calendar },
  { name: "Label", link: links.labelEvents, pathPattern: /^\/label/ },
  { name: "Runs", link: links.runs },
];

/** Shows a view's rendering error in place of that view only, and resets when `path` changes. */
function ErrorBoundary({ path, children }: { path: string; children: ComponentChildren }) {
  const [error, reset] = useErrorBoundary();
  useLayoutEffect(() => error && reset(), [path]);
  return error ? (
    <ErrorNotice error={new Error(`This view could not be shown: ${error.message}`)} retry={reset} />
  ) : (
    children
  );
}

export function App() {
  const [path] = useLocation();
  const settings = useStreamSettings().data;
  const mainRef = useRef<HTMLElement>(null);
  const previousPath = useRef(path);
  useLayoutEffect(() => {
    if (previousPath.current === path) return;
    previousPath.current = path;
    // A history entry with a state has been visited before, and the browser restores its scroll position.
    if (!history.state) scrollTo(0, 0);
    history.replaceState("seen", "");
    if (!mainRef.current?.contains(document.activeElement)) mainRef.current?.focus({ preventScroll: true });
  }, [path]);
  useLayoutEffect(() => history.replaceState("seen", ""), []);
  return (
    <>
      <header class="top">
        <div class="site-header">
          <button type="button" class="skip" onClick={() => mainRef.current?.focus()}>
            Skip to the content
          </button>
          <a class="brand" href={links.newest}>
            <img src="icon.svg" alt="" width="26" height="26" />
            <span>Burstline</span>
          </a>
          <Tabs label="Sections" tabs={SECTIONS} />
          <SearchBox
            label="Search terms and entities"
            shortcut="/"
            onSelect={({ kind, name }) => navigate(kind === "term" ? links.words(name) : links.entity(name))}
          />
        </div>
      </header>
      {settings?.synthetic && (
        <aside class="synthetic" aria-label="About the data">
          Synthetic demo: every post, place and event here is invented.
        </aside>
      )}
      <main ref={mainRef} tabIndex={-1}>
        <ErrorBoundary path={path}>
          <Routes />
        </ErrorBoundary>
      </main>
      <footer class="site-footer note">
        <p>Events are found by machine, and a headline is somebody’s post. Check it before you report it.</p>
        {settings && <p>Days and times are in {settings.timezone}.</p>}
      </footer>
    </>
  );
}
