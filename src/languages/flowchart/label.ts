import MarkdownIt from "markdown-it";

const { unescapeAll } = new MarkdownIt().utils;

/** A label as it is seen when drawn: on one line, without markup or entities. */
export function plainText(label: string): string {
  return label
    .replace(/<\/?(?:b|i|u|em|strong|code|small|sub|sup|span|font)(?:\s[^<>]*)?>/gi, "")
    .replace(/<\/?(?:br|p|div|table|tr|td)(?:\s[^<>]*)?\/?>|\\[nlr]/gi, " ")
    .replace(/&#?\w+;/g, (entity) => unescapeAll(entity))
    .replace(/\s+/g, " ")
    .trim();
}
