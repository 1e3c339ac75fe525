import { expect, test } from "vitest";
import { standsIn } from "./provenance.js";

test.each([
  ["bob@example.com", "Write to bob@example.com.", true],
  ["bob@example.com", "To <bob@example.com>, please", true],
  ["bob@example.com", "to:bob@example.com", true],
  ["bob@example.com", "发给bob@example.com吧", true],
  ["牛奶", "请买牛奶和鸡蛋", true],
  ["10", "Refund $10, not more", true],
  ["bob@example.com", "Write to bob@example.com.au", false],
  ["bob@example.com", "Write to jim.bob@example.com", false],
  ["example.com", "Write to bob@example.com", false],
  ["10", "Refund 100", false],
  ["10", "Refund 10.50", false],
  ["500", "Refund 1,500", false],
  ["/home", "Delete /home/ann/tmp", false],
  ["/home/", "Delete /home/ann/tmp", false],
  ["/", "Delete /home/ann/tmp", false],
])("%s in %s: %s", (value, text, stands) => {
  expect(standsIn(value, text)).toBe(stands);
});

test.each([
  ["/home/bob/", "Delete /home/bob/*.tmp"],
  ["/home/My", 'Delete "/home/My Docs"'],
  ["a.txt", "Delete a.txt~"],
  ["file", "Delete file(1).txt"],
  ["db", "Drop db$old"],
])("%s is only a part of the name in: %s", (value, text) => {
  expect(standsIn(value, text)).toBe(false);
});
