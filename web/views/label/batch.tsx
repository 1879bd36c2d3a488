// The navigation and saving that both kinds of labelling share.
import type { UseQueryResult } from "@tanstack/preact-query";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { EmptyState, ErrorNotice, QueryResult } from "../../components/states.tsx";
import { formatCount } from "../../lib/format.ts";
import { useKeyboardShortcuts } from "../../lib/keyboard.ts";
import { links, navigate } from "../../lib/links.ts";

export interface BatchStep<Item, Answer> {
  item: Item;
  /** The saved answer, if the labeller has navigated back to this item. */
  savedAnswer?: Answer;
  /** Saves the answer, and advances to the next item if that succeeds. */
  submitAnswer: (answer: Answer) => void;
  /** Renders the toolbar below the item, around the step's answer `buttons`. */
  renderToolbar: (buttons: ComponentChildren) => ComponentChildren;
  nextItem?: Item;
}

interface BatchProps<Item, Answer> {
  noun: string;
  /** The URL to open after the batch. By default, the next batch is fetched in place. */
  nextLink?: string;
  save: (item: Item, answer: Answer) => Promise<unknown>;
  children: (step: BatchStep<Item, Answer>) => ComponentChildren;
}

function BatchSteps<Item, Answer>({
  items,
  noun,
  save,
  onNextBatch,
  children,
}: BatchProps<Item, Answer> & { items: Item[]; onNextBatch: () => void }) {
  const [index, setIndex] = useState(0);
  const [answers, setAnswers] = useState(new Map<number, Answer>());
  const [saveError, setSaveError] = useState<Error>();
  // A ref, because a second keypress can arrive before a state update has rendered.
  const isSaving = useRef(false);
  function moveTo(newIndex: number) {
    if (isSaving.current || newIndex < 0 || newIndex > items.length) return;
    setIndex(newIndex);
  }
  useLayoutEffect(() => void scrollTo(0, 0), [index]);
  async function submitAnswer(answer: Answer) {
    if (isSaving.current) return;
    isSaving.current = true;
    setSaveError(undefined);
    try {
      await save(items[index], answer);
    } catch (error) {
      return setSaveError(error as Error);
    } finally {
      isSaving.current = false;
    }
    setAnswers(new Map(answers).set(index, answer));
    moveTo(index + 1);
  }
  const isDone = index === items.length;
  useKeyboardShortcuts({
    ArrowLeft: () => moveTo(index - 1),
    ArrowRight: () => moveTo(index + 1),
    Enter: isDone ? onNextBatch : undefined,
  });

  const renderToolbar = (buttons: ComponentChildren) => (
    <div class="verdicts">
      {saveError && <ErrorNotice error={new Error(`That label was not saved. ${saveError.message}`)} />}
      {buttons}
      <div class="batch-position">
        <button type="button" class="quiet" disabled={index === 0} onClick={() => moveTo(index - 1)}>
          <kbd>←</kbd> Back
        </button>
        <p class="note" role="status">
          {isDone ? "End of the batch" : `${index + 1} of ${items.length}`} · {answers.size} saved
        </p>
        <button type="button" class="quiet" disabled={isDone} onClick={() => moveTo(index + 1)}>
          Skip <kbd>→</kbd>
        </button>
      </div>
    </div>
  );
  if (!isDone)
    return children({
      item: items[index],
      savedAnswer: answers.get(index),
      submitAnswer,
      renderToolbar,
      nextItem: items[index + 1],
    });
  return (
    <>
      <EmptyState title={`${formatCount(answers.size, noun)} labelled`}>
        <code>burstline train</code> learns from them. See <a href={links.agreement}>how far labellers agree</a>.
      </EmptyState>
      {renderToolbar(
        <button type="button" class="primary" onClick={onNextBatch}>
          Label more <kbd>Enter</kbd>
        </button>,
      )}
    </>
  );
}

/** Steps through a batch of items, rendering each with `children` and saving its answer with `save`. */
export function Batch<Item, Answer>({ query, ...props }: BatchProps<Item, Answer> & { query: UseQueryResult<Item[]> }) {
  const onNextBatch = () => (props.nextLink ? navigate(props.nextLink) : query.refetch());
  return (
    <QueryResult query={query}>
      {(items) =>
        items.length > 0 ? (
          <BatchSteps key={query.dataUpdatedAt} {...props} items={items} onNextBatch={onNextBatch} />
        ) : (
          <EmptyState title="Nothing left to label">
            There is no {props.noun} here that still needs your label.
          </EmptyState>
        )
      }
    </QueryResult>
  );
}
