import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { pages } from "./pages.js";

const links = pages.flatMap(({ file, tokens }) =>
  tokens
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .filter((link) => !/^https?:/.test(link))
    .map((link) => {
      const [path, heading] = link.split("#");
      return { shown: `${file}: ${link}`, target: path ? join(dirname(file), path) : file, heading };
    }),
);

const toAnchor = ([, title]) =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
const listAnchors = (file) => [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(toAnchor);

test("every link leads to a file, and to a heading in it", () => {
  const isBroken = ({ target, heading }) => !existsSync(target) || (heading && !listAnchors(target).includes(heading));
  expect(links.filter(isBroken).map(({ shown }) => shown)).toEqual([]);
});

test("every link works in the installed package", () => {
  const args = ["pack", "--dry-run", "--json", "--ignore-scripts"];
  const printed = execFileSync("npm", args, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
  const packed = JSON.parse(printed)[0].files.map(({ path }) => path);
  const isPacked = ({ target }) => packed.some((path) => path === target || path.startsWith(join(target, "/")));
  expect(links.filter((link) => !isPacked(link)).map(({ shown }) => shown)).toEqual([]);
});

test("every page is in the manual's contents", () => {
  const listed = links.filter(({ shown }) => shown.startsWith("README.md")).map(({ target }) => target);
  expect(pages.map(({ file }) => file).filter((file) => file.startsWith("docs") && !listed.includes(file))).toEqual([]);
});
