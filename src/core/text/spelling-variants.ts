// The default preset's rules that map a word's spelling variants to one term. The paper preset uses none of them.

const SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
/** Small capitals and white-on-black letters, which NFKC leaves unchanged. */
const STYLED_LETTER = /[ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ\u{1f150}-\u{1f169}\u{1f170}-\u{1f189}]/gu;
const FIRST_NEGATIVE_CIRCLED_LETTER = 0x1f150;
/** Zero-width characters, and combining overlines, underlines and strokes. */
const DECORATION = /\u200b|\u200c|\ufeff|\u0305|[\u0332-\u0338]/g;
const INITIALS = /^(?:[a-z]\.)+[a-z]\.?$/;

/** Acronyms that equal an English stop word without their dots. Every other acronym is counted without dots. */
export const DOTTED_ACRONYMS: ReadonlyMap<string, string> = new Map([
  ["us", "u.s."],
  ["who", "w.h.o."],
]);

const ARABIC_SCRIPT = /\p{sc=Arabic}/u;
const ARABIC_VOWEL_MARKS = /[\u064b-\u0652]/g;
/** A conjunction, a preposition or both, attached to the definite article of a stem of at least three letters. */
const ARABIC_PREFIXED_ARTICLE = /^[وف]?(?:[بك]?ال|لل)(?=.{3})/;

const FIRST_HANGUL_SYLLABLE = 0xac00;
const HANGUL_FINAL_COUNT = 28;
const HANGUL_FINAL_RIEUL = 8;
/** A stem that ends in two Hangul syllables, then a case or topic particle. */
const KOREAN_PARTICLE = /^(.*?[가-힣]{2})(에서는|에서|에게|에는|으로|까지|부터|[은는이가을를의에로와과])$/;

/** Replaces styled letters and removes decorations. `word` is already in NFKC and lower case. */
export function removeStyling(word: string): string {
  return word.replace(DECORATION, "").replace(STYLED_LETTER, (letter) => {
    const code = letter.codePointAt(0) as number;
    const index = code > 0xffff ? (code - FIRST_NEGATIVE_CIRCLED_LETTER) % 32 : SMALL_CAPITALS.indexOf(letter);
    return String.fromCharCode(97 + index);
  });
}

function foldInitials(word: string): string {
  const letters = word.replaceAll(".", "");
  return DOTTED_ACRONYMS.get(letters) ?? letters;
}

/** Arabic and Persian keyboards encode yeh and kaf differently, so the stream's languages select the spelling. */
export function foldArabicScript(word: string, languages: string[]): string {
  const unmarked = word.replace(ARABIC_VOWEL_MARKS, "");
  const isArabic = languages.includes("ar");
  const stem = isArabic ? unmarked.replace(/[أإآٱ]/g, "ا").replace(ARABIC_PREFIXED_ARTICLE, "ال") : unmarked;
  if (languages.includes("fa") || languages.includes("ur")) return stem.replace(/[يى]/g, "ی").replaceAll("ك", "ک");
  return isArabic ? stem.replaceAll("ی", "ي").replaceAll("ک", "ك") : stem;
}

/** Removes a particle only if its form agrees with the stem's final sound, which protects most nouns. */
function removeKoreanParticle(word: string): string {
  const [, stem, particle] = KOREAN_PARTICLE.exec(word) ?? [];
  if (!stem) return word;
  const final = (stem.charCodeAt(stem.length - 1) - FIRST_HANGUL_SYLLABLE) % HANGUL_FINAL_COUNT;
  if (/^(?:으로|[은이을과])$/.test(particle)) return final !== 0 ? stem : word;
  if (/^[는가를와]$/.test(particle)) return final === 0 ? stem : word;
  return particle !== "로" || final === 0 || final === HANGUL_FINAL_RIEUL ? stem : word;
}

/** Returns the spelling under which a lower-case NFKC word is counted. */
export function foldSpellingVariants(word: string, languages: string[]): string {
  const plain = removeStyling(word).replace(/&(?:amp;)+/g, "&");
  if (INITIALS.test(plain)) return foldInitials(plain);
  return ARABIC_SCRIPT.test(plain) ? foldArabicScript(plain, languages) : removeKoreanParticle(plain);
}
