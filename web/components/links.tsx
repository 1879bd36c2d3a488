// Links to terms, entities and external sites.
import type { ComponentChildren } from "preact";
import type { Entity } from "../../src/core/event.ts";
import { links } from "../lib/links.ts";
import { detectTextDirection, parseHttpsUrl } from "../lib/text.ts";

/** Links to a URL that came from data. Renders plain text unless `to` is an https URL. */
export function ExternalLink(props: { to: string | null; label?: string; children: ComponentChildren }) {
  const href = parseHttpsUrl(props.to);
  if (!href) return <>{props.children}</>;
  return (
    <a class="external" href={href} aria-label={props.label} target="_blank" rel="noopener noreferrer nofollow">
      {props.children}
    </a>
  );
}

export function TermList({ terms }: { terms: string[] }) {
  return (
    <ul class="terms" aria-label="Terms" dir={detectTextDirection(terms.join(" "))}>
      {terms.map((term) => (
        <li key={term}>
          <a href={links.terms(term)} dir="auto">
            {term}
          </a>
        </li>
      ))}
    </ul>
  );
}

export function ArticleLink({ entity }: { entity: Entity }) {
  if (!parseHttpsUrl(entity.link)) return null;
  return (
    <sup class="article">
      <ExternalLink to={entity.link} label={`Wikipedia on ${entity.name}`}>
        W
      </ExternalLink>
    </sup>
  );
}

export function EntityChips({ entities }: { entities: Pick<Entity, "name">[] }) {
  if (entities.length === 0) return null;
  return (
    <ul class="chips" aria-label="Entities">
      {entities.map(({ name }) => (
        <li key={name}>
          <a class="chip" href={links.entity(name)} dir="auto">
            {name}
          </a>
        </li>
      ))}
    </ul>
  );
}
