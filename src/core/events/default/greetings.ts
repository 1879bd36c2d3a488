// Detects greetings. Holidays, anniversaries and awareness days have the burst statistics of news, but distinct words.

import type { DetectionContext } from "../../clustering/detection-context.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";

/** Greetings, and words for recurring dates. An event in a language that is not listed has a ratio of 0. */
const WORDS_BY_LANGUAGE = {
  en: `day happy merry wishing celebrate celebrating celebrates birthday anniversary commemorate commemorating observing
    observed ago otd awareness wishes greetings congratulations congrats tribute tributes homage remembering festival
    blessed`,
  fr: "journée joyeux joyeuse anniversaire fête célébrer célébrons souhaite commémoration",
  es: "día feliz felices felicidades aniversario cumpleaños celebramos celebrar conmemoramos",
  pt: "dia parabéns aniversário comemorar comemoramos",
  it: "giornata auguri buon buona anniversario compleanno",
  de: "frohe frohes glückwunsch geburtstag jahrestag welttag feiertag",
  nl: "fijne gefeliciteerd verjaardag vieren herdenken geleden",
  sv: "grattis födelsedag årsdagen",
  pl: "rocznica rocznicę wesołych urodziny życzenia",
  tr: "günü kutlu kutlarım yıldönümü yıldönümünde bayramı bayramınız",
  id: "selamat memperingati peringatan",
  ru: "поздравляю поздравляем праздником годовщина",
  uk: "вітаю вітаємо річниця",
  ar: "مبارك عيد ذكرى بمناسبة",
  hi: "दिवस शुभकामनाएं शुभकामनाएँ शुभकामनायें शुभकामना हार्दिक बधाई जयंती जयन्ती पुण्यतिथि जन्मदिन नमन श्रद्धांजलि पर्व",
  mr: "शुभेच्छा अभिवादन",
  gu: "શુભેચ્છા શુભકામના",
  bn: "শুভেচ্ছা শুভ জন্মদিন দিবস",
  ta: "வாழ்த்துக்கள் வாழ்த்துகள்",
  fa: "تبریک مبارک سالگرد",
  ja: "おめでとう 誕生 記念 周年",
  ko: "축하 축하합니다 생일 기념",
  zh: "快乐 快樂 生日 纪念 紀念",
};

const GREETING_WORDS = new Set(Object.values(WORDS_BY_LANGUAGE).flatMap((words) => words.split(/\s+/)));
/** Listed words that news also uses: "worst day", "festival cancelled", congratulations on an appointment. */
const AMBIGUOUS_WORDS = new Set(
  `day ago observed observing festival congratulations congrats tribute tributes journée fête día dia giornata
  geleden`.split(/\s+/),
);
/** A hashtag that names an occasion, such as #WorldBeeDay or #DiaDelLibro. */
const OCCASION_HASHTAG = /^(?:.{3,}(?:day|week|month|dag)\d*$|d[ií]a(?:de|d[ao]|inter|mund)|journ[ée]e|(?:ال)?يوم_)/;

export const isGreetingWord = (word: string, isHashtag: boolean): boolean =>
  GREETING_WORDS.has(word) || (isHashtag && OCCASION_HASHTAG.test(word));

/** The weighted share of `originals` that contain a greeting word which is over-represented in them: the feature RITE. */
export function computeGreetingPostRatio(context: DetectionContext, originals: Uint32Array): number {
  const { terms, statistics } = context;
  const { maxGreetingPosts, minGreetingLift, ambiguousGreetingWeight } = DEFAULT_PARAMETERS.features;
  const posts = originals.subarray(0, maxGreetingPosts);
  const greetingTerms = context.withTermCounts(posts, (counts) =>
    counts.keys().filter((term) => {
      const count = counts.sums[term];
      const minShare = (minGreetingLift * statistics.expected[term]) / terms.volume.posts;
      if (count < 2 || count / posts.length < minShare) return false;
      return isGreetingWord(context.getTermText(term), 2 * terms.hashtagged[term] > terms.postCounts[term]);
    }),
  );
  if (greetingTerms.length === 0) return 0;
  const weights = new Map(
    Array.from(greetingTerms, (term) => [
      term,
      AMBIGUOUS_WORDS.has(context.getTermText(term)) ? ambiguousGreetingWeight : 1,
    ]),
  );
  const getPostWeight = (post: number) =>
    context.getPostTerms(post).reduce((weight, term) => Math.max(weight, weights.get(term) ?? 0), 0);
  return posts.reduce((sum, post) => sum + getPostWeight(post), 0) / posts.length;
}
