import { expect, test } from "vitest";
import { digest } from "./digest.js";

test("a digest never changes, since saved plans hold it", () => {
  expect(digest({ names: ["Zoë", "Bo"], count: 2.5 })).toBe("7bb76c59c0445151");
});
