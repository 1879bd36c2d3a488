// Signals that distinguish a news report from a reaction, as bits of the corpus's `style` column.
import { encodeTerm } from "./vocabulary.ts";

export const HAS_QUESTION = 1;
export const HAS_EMOJI = 2;
/** A first-person singular or second-person pronoun, or a conversational interjection. */
export const IS_PERSONAL = 4;
/** A newsroom's alert word, such as "breaking". */
export const HAS_ALERT = 8;
/** A verb or preposition that attributes a statement to a source. */
export const HAS_ATTRIBUTION = 16;
/** A first-person plural pronoun, which statistics an organisation's own statement. */
export const IS_COLLECTIVE = 32;
export const STARTS_WITH_QUOTE = 64;

type StyleWords = [personal: string, collective: string, alert: string, attribution: string];

/** A language without an entry sets none of the word-based bits. */
const STYLE_WORDS: Record<string, StyleWords> = {
  en: [
    "i i'm i've i'll i'd im me my myself you your you're y'all lol lmao omg wow damn shit fuck fucking",
    "we we're we've we'll our",
    "breaking urgent",
    "says said announces announced confirms confirmed according sources officials reports reportedly tells",
  ],
  fr: [
    "je j'ai j'en j'espère moi mon ma mes tu toi vous votre mdr ptdr",
    "nous notre nos",
    "urgent alerte flash",
    "selon annonce confirme affirme déclare",
  ],
  es: [
    "yo mi mis me tú te usted jaja jajaja",
    "nosotros nuestro nuestra nuestros",
    "urgente últimahora",
    "según anuncia anunció confirma confirmó dice dijo informa",
  ],
  pt: ["eu meu minha você vc kkkk", "nós nosso nossa", "urgente plantão", "anuncia confirma diz afirma"],
  it: ["io mio mia tu ti", "noi nostro nostra", "ultimora", "annuncia conferma dichiara"],
  de: ["ich mein meine mir mich du dein", "wir unser unsere", "eilmeldung eil", "laut sagt bestätigt meldet"],
  nl: ["ik mijn mij jij jouw", "we wij ons onze", "brekend", "volgens zegt meldt bevestigt"],
  tr: ["ben benim bana sen", "biz bizim", "sondakika", "açıkladı duyurdu dedi"],
  ru: ["я мне меня мой ты", "мы наш наши", "срочно", "заявил заявила сообщил сообщает"],
  ar: ["أنا انا أنت", "نحن", "عاجل", "يعلن تعلن أعلن مصادر"],
};

const STYLE_BITS = [IS_PERSONAL, IS_COLLECTIVE, HAS_ALERT, HAS_ATTRIBUTION];
const SLOT_COUNT = 4096;

/** Maps the scanner's hash of a word, stop words included, to its style bits. An open-addressed table. */
export class StyleWordTable {
  private readonly keys = new Int32Array(SLOT_COUNT);
  private readonly bits = new Uint8Array(SLOT_COUNT);

  constructor(languages: string[]) {
    for (const lists of languages.map((language) => STYLE_WORDS[language] ?? [])) {
      for (const [index, list] of lists.entries()) {
        // The scanner lower-cases only ASCII, and leaves typographic apostrophes unchanged.
        const variants = list.split(" ").flatMap((word) => [word, word.replace("'", "’"), capitaliseNonAscii(word)]);
        for (const { low } of variants.map(encodeTerm)) {
          const slot = this.findSlot(low);
          this.keys[slot] = low;
          this.bits[slot] |= STYLE_BITS[index];
        }
      }
    }
  }

  getStyleBits(lowHash: number): number {
    return this.bits[this.findSlot(lowHash)];
  }

  private findSlot(lowHash: number): number {
    let slot = (lowHash >>> 8) & (SLOT_COUNT - 1);
    while (this.bits[slot] !== 0 && this.keys[slot] !== lowHash) slot = (slot + 1) & (SLOT_COUNT - 1);
    return slot;
  }
}

const capitaliseNonAscii = (word: string) => word.replace(/^\P{ASCII}/u, (letter) => letter.toUpperCase());
