import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import * as surefoot from "surefoot";
import { expect, test } from "vitest";

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs").map((name) => join("docs", name)),
  ...readdirSync("examples").map((name) => join("examples", name, "README.md")),
]
  .filter((file) => file.endsWith(".md") && existsSync(file))
  .map((file) => ({ file, tokens: new MarkdownIt().parse(readFileSync(file, "utf8"), {}) }));

/** What a sample may use without showing where it comes from. */
const GIVEN = `
  ${Object.keys(surefoot)
    .map((name) => `declare const ${name}: typeof import("surefoot").${name};`)
    .join("\n")}
  declare const { generateText, stepCountIs, lastAssistantMessageIsCompleteWithApprovalResponses }: typeof import("ai");
  declare const useChat: typeof import("@ai-sdk/react").useChat;
  declare const readFile: typeof import("node:fs/promises").readFile;
  declare const model: Exclude<import("ai").LanguageModel, string | { specificationVersion: "v2" }>;
  declare const findOrder: import("ai").Tool<{ id: string }, string>, refund: typeof findOrder;
  declare const tools: { findOrder: typeof findOrder; refund: typeof refund };
  declare const messages: import("ai").ModelMessage[];
  declare const probes: Record<string, import("surefoot").Probe>;
  declare const desk: import("surefoot").Agent;
  declare const guarded: import("surefoot").Guard<typeof tools>;
  declare const url: string, address: string, chatId: string, instructions: string;
  declare const part: { approval: { id: string }; input: object };
  declare const theirs: { name: string; description: string; schema: object; invoke(args: unknown): unknown };
  declare function signedInUser(request: Request): Promise<{ id: string } | undefined>;
  declare module "slugify" { export default function slugify(text: string): string; }`;

test("the docs' TypeScript compiles against the built package", () => {
  const folder = ".cache/doc-samples";
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const compilerOptions = { strict: true, module: "nodenext", types: ["node"], skipLibCheck: true, noEmit: true };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  writeFileSync(join(folder, "given.d.ts"), GIVEN);
  const samples = pages.flatMap(({ file, tokens }) =>
    tokens
      .filter(({ info }) => info === "ts")
      .map(({ map, content }) => [`${file.replaceAll("/", "-")}-${map[0] + 1}.ts`, content]),
  );
  for (const [name, content] of samples) writeFileSync(join(folder, name), `${content}\nexport {};`);
  expect(samples.length).toBeGreaterThan(10);
  const { status, stdout } = spawnSync("node_modules/.bin/tsc", ["-p", folder], { encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});

test("every link in the docs leads to a file, and to a heading in it", () => {
  const headingsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap(({ file, tokens }) =>
    tokens
      .flatMap(({ children }) => children ?? [])
      .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
      .filter((link) => {
        const [path, heading] = link.split("#");
        const target = path ? join(dirname(file), path) : file;
        return !/^https?:/.test(link) && (!existsSync(target) || (heading && !headingsOf(target).includes(heading)));
      })
      .map((link) => `${file}: ${link}`),
  );
  expect(broken).toEqual([]);
});
