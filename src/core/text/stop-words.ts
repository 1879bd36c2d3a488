// The supported languages and their stop words.
import * as stopwordPackage from "stopword";
import { InputError } from "../errors.ts";
import { normaliseWord, type TextSettings, TOKENISER_RULES } from "./normalise.ts";

/** Maps each ISO 639-1 code to the name of its list in the `stopword` package. */
// biome-ignore format: a table
const LIST_NAME_BY_LANGUAGE = {
  af: "afr", ar: "ara", bg: "bul", bn: "ben", br: "bre", ca: "cat", cs: "ces", da: "dan", de: "deu", el: "ell",
  en: "eng", eo: "epo", es: "spa", et: "est", eu: "eus", fa: "fas", fi: "fin", fr: "fra", ga: "gle", gl: "glg",
  gu: "guj", ha: "hau", he: "heb", hi: "hin", hr: "hrv", hu: "hun", hy: "hye", id: "ind", it: "ita", ja: "jpn",
  ko: "kor", ku: "kur", la: "lat", lt: "lit", lv: "lav", mr: "mar", ms: "msa", my: "mya", nl: "nld", no: "nob",
  pa: "panGu", pl: "pol", pt: "por", ro: "ron", ru: "rus", sk: "slk", sl: "slv", so: "som", st: "sot", sv: "swe",
  sw: "swa", th: "tha", tl: "tgl", tr: "tur", uk: "ukr", ur: "urd", vi: "vie", yo: "yor", zh: "zho", zu: "zul",
} as const;

const LANGUAGES = Object.keys(LIST_NAME_BY_LANGUAGE);

const LANGUAGE_ALIASES: Record<string, string> = { nb: "no", nn: "no", fil: "tl" };

function parseLanguageTag(tag: string): string {
  const language = /^[a-z]{2,3}(?=$|[-_])/.exec(tag.toLowerCase())?.[0] ?? "und";
  const code = Object.hasOwn(LIST_NAME_BY_LANGUAGE, language) ? language : new Intl.Locale(language).language;
  const supportedCode = LANGUAGE_ALIASES[code] ?? code;
  if (Object.hasOwn(LIST_NAME_BY_LANGUAGE, supportedCode)) return supportedCode;
  throw new InputError(`There are no stop words for the language "${tag}". Use ${LANGUAGES.join(", ")}.`);
}

/** Parses language tags ("NL", "en,nl", "pt-BR", "deu") into sorted, distinct ISO 639-1 codes. */
export function parseLanguages(values: string[]): string[] {
  const tags = values.flatMap((item) => item.split(/[\s,;]+/)).filter(Boolean);
  if (tags.length === 0) throw new InputError("Name at least one language, such as en or en,nl.");
  return [...new Set(tags.map(parseLanguageTag))].sort();
}

function getLibraryStopWords(languages: string[]): string[] {
  // The package's type declarations omit one of its lists.
  const listsByName = stopwordPackage as unknown as Record<string, string[]>;
  return parseLanguages(languages).flatMap(
    (code) => listsByName[LIST_NAME_BY_LANGUAGE[code as keyof typeof LIST_NAME_BY_LANGUAGE]],
  );
}

/** Function words that the package's shortest lists omit. They burst with an event but do not describe it. */
const FUNCTION_WORDS: Record<string, string> = {
  en: `she hers herself its itself theirs themselves ours yours myself yourself ourselves us whom whose why when will
    shall not no nor so just does doing done having cannot again against during until without within upon off down own
    once every ever yet though although via let don't doesn't didn't isn't aren't wasn't weren't hasn't haven't hadn't
    won't wouldn't can't couldn't shouldn't ain't dont im`,
  es: `el ella ellos ellas es son fue ha han hay ser está están este esta esto estos estas ese esa eso yo tu te nos
    muy ya si sí qué cómo más una un`,
  fr: `plus tout tous toute toutes très après avant chez comme contre depuis dont donc entre lors quand si sous vers
    car ça elles aussi alors encore fait va cest`,
  nl: "zijn wordt gaat gaan komt moeten onze jij jullie wél één deze die waar waarom via weer even heel echt alle",
};

const getFunctionWords = (language: string) => FUNCTION_WORDS[language]?.split(/\s+/) ?? [];

/** Lists the normalised terms that the tokeniser drops. */
export function listStopTerms(settings: TextSettings): string[] {
  const { languages, preset } = settings;
  const extraWords = TOKENISER_RULES[preset].foldsForms ? languages.flatMap(getFunctionWords) : [];
  return ["rt", ...getLibraryStopWords(languages), ...extraWords].map((word) => normaliseWord(word, false, settings));
}

let languagesByWord: Map<string, Set<string>> | undefined;

function indexStopWords(): Map<string, Set<string>> {
  const index = new Map<string, Set<string>>();
  for (const language of LANGUAGES) {
    for (const word of [...getLibraryStopWords([language]), ...getFunctionWords(language)]) {
      index.set(word, (index.get(word) ?? new Set<string>()).add(language));
    }
  }
  return index;
}

/**
 * Finds the stop words among `terms` of any language that has at least `minWordCount` there. The tokeniser has already
 * dropped those of the configured languages.
 */
export function findForeignStopWords(terms: string[], minWordCount: number): Set<string> {
  languagesByWord ??= indexStopWords();
  const wordsByLanguage = new Map<string, string[]>();
  for (const term of terms) {
    for (const language of languagesByWord.get(term) ?? [])
      wordsByLanguage.set(language, [...(wordsByLanguage.get(language) ?? []), term]);
  }
  return new Set([...wordsByLanguage.values()].filter((words) => words.length >= minWordCount).flat());
}
