// Closed word classes of English, Dutch, French, Spanish and Portuguese. Other languages have no lists.

const parseWordSet = (words: string) => new Set(words.split(/\s+/));

/** Function words that occur inside names: Bank of England, Ursula von der Leyen, Tour de France. */
export const NAME_PARTICLES = parseWordSet("of d' d’ de del du da dos di la van von der den bin al ul");

/** Words that change which entity the adjacent name denotes: West Virginia is not Virginia. */
export const QUALIFIERS = parseWordSet(
  `north northern south southern east eastern west western central new united city white air
  noord zuid oost nieuw nord sud ouest nouvelle norte sur nueva nuevo nova`,
);

/** Honorifics and job titles, which identify no entity without a name. */
const HONORIFICS = parseWordSet(
  `mr mrs ms miss dr doctor prof professor sir dame lord lady captain capt colonel general gen admiral officer chief
  justice judge attorney ag president vice vp elect prime minister pm chancellor secretary director senator sen rep
  representative congressman congresswoman speaker leader chairman governor gov mayor rev coach rip
  premier staatssecretaris burgemeester mme monsieur madame ministre presidente presidenta ministro ministra
  senador senadora sr sra`,
);

/** Words that precede a name without being part of it. */
export const TITLES = new Set([
  ...HONORIFICS,
  ...parseWordSet("the het le la les"),
  ...parseWordSet(
    "sec prince princess king queen pope koning koningin prins prinses paus roi reine pape rey reina papa",
  ),
]);

/** Capitalised in English, but not entities. "May" is omitted because it is also a surname. */
const CALENDAR_WORDS = parseWordSet(
  `monday tuesday wednesday thursday friday saturday sunday january february march april june july august september
  october november december`,
);

/** True for an honorific, month or weekday: a capitalised word that is not an entity by itself. */
export const isGenericWord = (lowerCaseWord: string): boolean =>
  HONORIFICS.has(lowerCaseWord) || CALENDAR_WORDS.has(lowerCaseWord);
