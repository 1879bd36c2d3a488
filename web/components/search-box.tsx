// A combobox that suggests terms and entities.
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { useSearch } from "../api/queries.ts";
import { formatCount } from "../lib/format.ts";
import { useKeyboardShortcuts } from "../lib/keyboard.ts";
import { Icon } from "./controls.tsx";

const DEBOUNCE_MS = 150;

export interface Suggestion {
  kind: "term" | "entity";
  name: string;
  eventCount?: number;
}

/** Returns the API's matches, then `query` itself: any word has a history, even if no event contains it. */
function useSuggestions(query: string, kinds: Suggestion["kind"][]): Suggestion[] {
  const [debouncedQuery, setDebouncedQuery] = useState("");
  useEffect(() => {
    const timer = setTimeout(setDebouncedQuery, DEBOUNCE_MS, query);
    return () => clearTimeout(timer);
  }, [query]);
  const result = useSearch(debouncedQuery).data;
  if (!query) return [];
  const getMatches = (kind: Suggestion["kind"]) =>
    (debouncedQuery === query && result?.[kind === "term" ? "terms" : "entities"]) || [];
  const matches = kinds.flatMap((kind) =>
    getMatches(kind).map(({ name, events }) => ({ kind, name, eventCount: events })),
  );
  const isMatched = ({ kind, name }: Suggestion) =>
    matches.some((match) => match.kind === kind && match.name.toLowerCase() === name.toLowerCase());
  return [...matches, ...kinds.map((kind) => ({ kind, name: query })).filter((suggestion) => !isMatched(suggestion))];
}

interface SearchBoxProps {
  label: string;
  termsOnly?: boolean;
  shortcut?: string;
  onSelect: (suggestion: Suggestion) => void;
}

export function SearchBox({ label, termsOnly, shortcut, onSelect }: SearchBoxProps) {
  const id = useId();
  const inputRef = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [isFocused, setIsFocused] = useState(false);
  const [activeIndex, setActiveIndex] = useState(-1);
  const query = text.trim();
  const suggestions = useSuggestions(query, termsOnly ? ["term"] : ["term", "entity"]);
  const isOpen = isFocused && suggestions.length > 0;
  useKeyboardShortcuts(shortcut ? { [shortcut]: () => inputRef.current?.focus() } : {});

  function updateText(value: string) {
    setText(value);
    setActiveIndex(-1);
  }
  function selectSuggestion(suggestion: Suggestion) {
    updateText("");
    onSelect(suggestion);
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") setActiveIndex(Math.min(activeIndex + 1, suggestions.length - 1));
    else if (event.key === "ArrowUp") setActiveIndex(Math.max(activeIndex - 1, -1));
    else if (event.key === "Escape") query ? updateText("") : inputRef.current?.blur();
    else if (event.key === "Enter" && query)
      selectSuggestion(
        suggestions[activeIndex] ?? { kind: !termsOnly && /\s/.test(query) ? "entity" : "term", name: query },
      );
    else return;
    event.preventDefault();
  }

  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={inputRef}
        type="text"
        role="combobox"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={isOpen}
        aria-controls={id}
        aria-activedescendant={isOpen && suggestions[activeIndex] ? `${id}-${activeIndex}` : undefined}
        placeholder={label}
        value={text}
        maxLength={100}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        enterkeyhint="search"
        onInput={(event) => updateText(event.currentTarget.value)}
        onFocus={() => setIsFocused(true)}
        onBlur={() => setIsFocused(false)}
        onKeyDown={onKeyDown}
      />
      {shortcut && <kbd>{shortcut}</kbd>}
      <div class="suggestions" id={id} role="listbox" aria-label="Suggestions" hidden={!isOpen}>
        {suggestions.map((suggestion, index) => (
          <div
            key={suggestion.kind + suggestion.name}
            id={`${id}-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === activeIndex}
            onMouseDown={(event) => {
              event.preventDefault();
              selectSuggestion(suggestion);
            }}
          >
            <bdi>{suggestion.name}</bdi>
            <span class="note">
              {suggestion.eventCount
                ? `${suggestion.kind} · ${formatCount(suggestion.eventCount, "event")}`
                : `look up ${suggestion.kind}`}
            </span>
          </div>
        ))}
      </div>
    </div>
  );
}
