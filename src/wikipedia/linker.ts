// Links the entity mentions of posts to articles, using a stored Wikipedia index and its trained linker.
import type { Mention } from "../core/event.ts";
import { extractContext } from "../core/linking/query.ts";
import { buildArticleUrl } from "../core/linking/titles.ts";
import { chooseArticle } from "../core/linking/tweet-linker.ts";
import { readLinker } from "./index/codecs.ts";
import { memoiseLastVersion, openWikiIndex } from "./index/wiki-index.ts";

export interface Linker {
  /**
   * Sets `link` on each salient mention, to null if no candidate is probable enough. Pass many posts in one call,
   * because their index lookups are batched.
   */
  linkMentions(posts: { text: string; entities: Mention[] }[]): Promise<void>;
}

export const openLinker = memoiseLastVersion(async (objects, version): Promise<Linker> => {
  const wikiIndex = await openWikiIndex(objects, version);
  const linker = await readLinker(objects, wikiIndex.manifest.linker);
  return {
    async linkMentions(posts) {
      const mentions = posts.flatMap(({ text, entities }) =>
        entities.filter(({ salient }) => salient).map((entity) => ({ text, entity })),
      );
      const senses = await wikiIndex.getSenses(mentions.map(({ entity }) => entity.name));
      for (const [index, { text, entity }] of mentions.entries()) {
        const context = extractContext(text, entity.start);
        const title = chooseArticle(linker, { ...senses[index], mention: entity.name, text: context, isPost: true });
        entity.link = title === null ? null : buildArticleUrl(wikiIndex.manifest.site, title);
      }
    },
  };
});
