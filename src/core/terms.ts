// The words by which lessons are indexed and compared. Every index is fed these, so all journals recall alike.
// Indexes hold them, so a change here needs a new JOURNAL_VERSION.

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー";
const RUN = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
const ASCII_RUN = /[a-z0-9]+/g;

const ENGLISH_FILLER = new Set(
  `a about all also am an and any are as at be been but by can could d did do does each every for from get got had has
  have he her here him his how i if in into is it its just let like ll m make me my need of on onto or our out please re
  s she should so some t than that the their them then there these they this those to up us ve want was we were what
  when where which who will with would you your`.split(/\s+/),
);
const CHINESE_FILLER =
  /请你|麻烦|帮我|帮忙|给我|我们|你们|一下|一个|一份|这个|那个|所有|然后|可以|[请的了吗呢吧啊把和与我你它是在都]/gu;

/** Only the start of a long text says what it is about. */
const MAX_CHARACTERS = 4000;
const LONGEST_TERM = 40;

/** The distinct terms of a text: words without their English endings, and pairs of characters where there are no spaces. */
export function splitTerms(text: string): string[] {
  const terms = new Set<string>();
  for (const word of new Set(wordsOf(text.slice(0, MAX_CHARACTERS).replace(CHINESE_FILLER, " ")))) {
    if (!ENGLISH_FILLER.has(word)) terms.add(stem(word.slice(0, LONGEST_TERM).replace(/[\ud800-\udbff]$/, "")));
  }
  if (terms.size > 0 || text.trim() === "") return [...terms];
  // A text of filler or symbols alone must still find itself.
  return [`0x${Buffer.from(text.trim().slice(0, LONGEST_TERM).toLowerCase()).toString("hex")}`];
}

/** Every word in order, in lower case and without accents. */
export function wordsOf(text: string): string[] {
  if (!/[^\s -~]/.test(text)) return text.toLowerCase().match(ASCII_RUN) ?? [];
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase();
  return [...plain.matchAll(RUN)].flatMap(([word, unspaced]) => {
    const characters = unspaced ? [...unspaced] : [];
    return characters.length > 1 ? characters.slice(1).map((character, at) => characters[at] + character) : word;
  });
}

function stem(word: string): string {
  if (word.length < 4) return word;
  return word
    .replace(/ie[sd]$/, "y")
    .replace(/(?<![su])s$/, "")
    .replace(/^(?=.{3,}(?:ing|ed)$)(.*[aeiouy].*)(?:ing|ed)$/, "$1")
    .replace(/(?<=...)e$/, "")
    .replace(/(?<=..)([b-df-hj-np-tv-z])\1$/, "$1");
}
