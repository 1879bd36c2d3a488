// Labels events for significance.
import type { LabelledEvent } from "../../../src/api/schemas.ts";
import type { LabelVerdict } from "../../../src/core/significance/labels.ts";
import { saveEventLabel, useEventBatch } from "../../api/labels.ts";
import { useEventPosts } from "../../api/queries.ts";
import { TermList } from "../../components/links.tsx";
import { PostList } from "../../components/post.tsx";
import { QueryResult } from "../../components/states.tsx";
import { formatCount, formatLongDate } from "../../lib/format.ts";
import { useKeyboardShortcuts } from "../../lib/keyboard.ts";
import { links } from "../../lib/links.ts";
import { Batch, type BatchStep } from "./batch.tsx";
import { LabellerLayout } from "./layout.tsx";

const VERDICT_BUTTONS = [
  { verdict: "significant", name: "Significant", key: "s", tone: "good" },
  { verdict: "insignificant", name: "Insignificant", key: "i", tone: "bad" },
  { verdict: "doubtful", name: "Doubtful", key: "d", tone: "warn" },
] as const;

function PostPrefetcher({ event }: { event: LabelledEvent }) {
  useEventPosts(event.id);
  return null;
}

/** Hides the model's score and other labellers' verdicts, which would bias the labeller. */
function EventStep({
  item: event,
  savedAnswer,
  submitAnswer,
  renderToolbar,
  nextItem,
  labeller,
}: BatchStep<LabelledEvent, LabelVerdict> & { labeller: string }) {
  const posts = useEventPosts(event.id);
  const selectedVerdict = savedAnswer ?? event.labels.find((label) => label.labeller === labeller)?.verdict;
  useKeyboardShortcuts(
    Object.fromEntries(VERDICT_BUTTONS.map(({ key, verdict }) => [key, () => submitAnswer(verdict)])),
  );
  return (
    <>
      <div class="card event-card">
        <div aria-live="polite">
          <p class="note">
            {formatLongDate(event.date)} · {formatCount(event.postCount, "post")}
          </p>
          <TermList terms={event.terms} />
        </div>
        <QueryResult query={posts}>{(items) => <PostList posts={items.slice(0, 10)} />}</QueryResult>
      </div>
      {renderToolbar(
        VERDICT_BUTTONS.map(({ verdict, name, key, tone }) => (
          <button
            key={key}
            type="button"
            data-tone={tone}
            aria-pressed={verdict === selectedVerdict}
            aria-keyshortcuts={key}
            onClick={() => submitAnswer(verdict)}
          >
            {name} <kbd>{key.toUpperCase()}</kbd>
          </button>
        )),
      )}
      {nextItem && <PostPrefetcher event={nextItem} />}
    </>
  );
}

function EventBatch({ labeller, eventId }: { labeller: string; eventId?: string }) {
  return (
    <Batch<LabelledEvent, LabelVerdict>
      query={useEventBatch(labeller, eventId)}
      noun="event"
      nextLink={eventId && links.labelEvents}
      save={(event, verdict) => saveEventLabel(event.id, { labeller, verdict })}
    >
      {(step) => <EventStep {...step} labeller={labeller} />}
    </Batch>
  );
}

export function LabelEventsView({ eventId }: { eventId?: string }) {
  return (
    <LabellerLayout title="Is this event significant?" instructions="It is if the media might discuss it.">
      {(labeller) => <EventBatch labeller={labeller} eventId={eventId} />}
    </LabellerLayout>
  );
}
