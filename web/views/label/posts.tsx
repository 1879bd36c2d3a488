// Labels the entities of posts for salience.
import { useRef, useState } from "preact/hooks";
import type { PostToLabel, SalienceLabelBody } from "../../../src/api/schemas.ts";
import { saveSalienceLabel, usePostBatch } from "../../api/labels.ts";
import { Post } from "../../components/post.tsx";
import { useKeyboardShortcuts } from "../../lib/keyboard.ts";
import { links } from "../../lib/links.ts";
import { splitAtSpans } from "../../lib/text.ts";
import { Batch, type BatchStep } from "./batch.tsx";
import { LabellerLayout } from "./layout.tsx";

type Spans = SalienceLabelBody["spans"];

const DIGIT_KEYS = [..."123456789"];

/** Every span starts as not salient, because the model's predictions would bias the labeller. */
const createInitialSpans = ({ post }: PostToLabel): Spans =>
  post.entities
    .map(({ start, end, link }) => ({ start, end, salient: false, article: link ?? undefined }))
    .sort((a, b) => a.start - b.start);

/** Keeps `article` only on salient spans, the only ones whose article field is visible. */
const removeHiddenArticles = (spans: Spans): Spans =>
  spans.map((span) => ({ ...span, article: (span.salient && span.article?.trim()) || undefined }));

function PostStep({ item, savedAnswer, submitAnswer, renderToolbar }: BatchStep<PostToLabel, Spans>) {
  const { text } = item.post;
  const [spans, setSpans] = useState(savedAnswer ?? createInitialSpans(item));
  const formRef = useRef<HTMLFormElement>(null);
  const lastToggledIndex = useRef(0);
  const updateSpan = (index: number, edit: (span: Spans[number]) => Partial<Spans[number]>) =>
    setSpans((previous) => previous.with(index, { ...previous[index], ...edit(previous[index]) }));
  function toggleSalient(index: number) {
    lastToggledIndex.current = index;
    updateSpan(index, ({ salient }) => ({ salient: !salient }));
  }
  const findArticleField = (selector = "") => formRef.current?.querySelector<HTMLElement>(`[data-article${selector}]`);
  useKeyboardShortcuts({
    ...Object.fromEntries(DIGIT_KEYS.slice(0, spans.length).map((digit, index) => [digit, () => toggleSalient(index)])),
    a: () => (findArticleField(`="${lastToggledIndex.current}"`) ?? findArticleField())?.focus(),
    Enter: () => formRef.current?.requestSubmit(),
  });
  function handleSubmit(event: SubmitEvent) {
    event.preventDefault();
    submitAnswer(removeHiddenArticles(spans));
  }
  return (
    <form ref={formRef} onSubmit={handleSubmit}>
      <div class="card post-card">
        <Post post={item.post}>
          {splitAtSpans(text, spans).map(({ text, span }) =>
            span ? (
              <mark key={span.start} data-salient={span.salient}>
                {text}
                <sup>{spans.indexOf(span) + 1}</sup>
              </mark>
            ) : (
              text
            ),
          )}
        </Post>
        <ul class="candidates" aria-label="Candidates">
          {spans.map(({ start, end, salient, article }, index) => (
            <li key={start}>
              <label>
                <input type="checkbox" checked={salient} onChange={() => toggleSalient(index)} />
                <kbd>{index + 1}</kbd>
                <bdi>{text.slice(start, end)}</bdi>
              </label>
              {salient && (
                <input
                  data-article={index}
                  aria-label={`Wikipedia article for ${text.slice(start, end)}`}
                  placeholder="Wikipedia title or address, if any"
                  dir="auto"
                  maxLength={500}
                  value={article ?? ""}
                  onInput={({ currentTarget: { value } }) => updateSpan(index, () => ({ article: value }))}
                  onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
                />
              )}
            </li>
          ))}
        </ul>
        <p class="note keys">
          <kbd>1</kbd>–<kbd>9</kbd> mark a candidate · <kbd>A</kbd> type its article · <kbd>Esc</kbd> leave the field
        </p>
      </div>
      {renderToolbar(
        <button type="submit" class="primary">
          {spans.some(({ salient }) => salient) ? "Save" : "None is salient"} <kbd>Enter</kbd>
        </button>,
      )}
    </form>
  );
}

function PostBatch({ labeller, eventId }: { labeller: string; eventId?: string }) {
  return (
    <Batch<PostToLabel, Spans>
      query={usePostBatch(labeller, eventId)}
      noun="post"
      nextLink={eventId && links.labelPosts}
      save={({ eventId, post }, spans) => saveSalienceLabel(eventId, { labeller, postId: post.id, spans })}
    >
      {(step) => <PostStep key={step.item.post.id} {...step} />}
    </Batch>
  );
}

export function LabelPostsView({ eventId }: { eventId?: string }) {
  return (
    <LabellerLayout
      title="What is this post about?"
      instructions="Mark the salient entities: its subjects, not what it names in passing."
    >
      {(labeller) => <PostBatch labeller={labeller} eventId={eventId} />}
    </LabellerLayout>
  );
}
