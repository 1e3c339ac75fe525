// Every sample in the docs is type-checked, checked by the product's own reader, or run.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as surefoot from "surefoot";
import { scripted } from "surefoot/testing";
import { beforeAll, expect, test } from "vitest";
import { readConfig } from "../../src/project/config/index.js";
import { samples } from "./pages.js";

const FOLDER = ".cache/doc-samples";
const LANGUAGES = ["ts", "js", "yaml", "json", "jsonc", "markdown", "mermaid", "sh", "text"];

/** The tutorial's files are run by its own test, and the frameworks' samples by bench/sessions. */
const isRunElsewhere = ({ file, language, title }) => title || (language === "js" && file.endsWith("sessions.md"));
const written = (...languages) => samples.filter((one) => languages.includes(one.language) && !isRunElsewhere(one));
const fileFor = ({ place, language }) => join(FOLDER, `${place.replace(/\W/g, "-")}.${language}`);

beforeAll(() => {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
});

test("every sample names a language that is tested here", () => {
  expect(samples.filter(({ language }) => !LANGUAGES.includes(language)).map(({ place }) => place)).toEqual([]);
});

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

test("the TypeScript compiles against the built package", () => {
  const compilerOptions = { strict: true, module: "nodenext", types: ["node"], skipLibCheck: true, noEmit: true };
  writeFileSync(join(FOLDER, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  writeFileSync(join(FOLDER, "given.d.ts"), GIVEN);
  for (const sample of written("ts")) writeFileSync(fileFor(sample), `${sample.content}\nexport {};`);
  expect(written("ts").length).toBeGreaterThan(10);
  const { status, stdout } = spawnSync("node_modules/.bin/tsc", ["-p", FOLDER], { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});

test.for(written("yaml"))("the config at $place is valid", async (sample) => {
  writeFileSync(fileFor(sample), sample.content);
  const env = Object.fromEntries(
    [...sample.content.matchAll(/\$\{(\w+)/g)].map(([, name]) => [name, "http://localhost"]),
  );
  await expect(readConfig(fileFor(sample), env)).resolves.toBeDefined();
});

test.for(written("json"))("the JSON at $place parses", ({ content }) => {
  expect(() => JSON.parse(content)).not.toThrow();
});

test.for(written("jsonc"))("the outcome at $place has the keys of a real one", async ({ content }) => {
  const outcome = await surefoot.agent({ model: scripted(["Hello."]) }).run("Greet me.");
  expect(Object.keys(JSON.parse(content.replace(/ \/\/ .*/g, ""))).sort()).toEqual(Object.keys(outcome).sort());
});

const TOOLS = "fridge.count shopping.add shopping.remove mail.list mail.send order.find order.refund read_file"
  .split(" ")
  .map((name) => ({ name, input: { type: "object", additionalProperties: true }, run() {} }));
const KINDS = { markdown: "plan", js: "program", mermaid: "flowchart" };

test.for(written(...Object.keys(KINDS)))("the checker passes the sample at $place", async ({ language, content }) => {
  expect((await surefoot.check(content, { tools: TOOLS, kind: KINDS[language] })).problems).toEqual([]);
});

const FLAGS = readFileSync("test/promised/flags.txt", "utf8").split("\n");
const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));

/** What a shell line names that the CLI or the repository lacks. */
function findUnknown(line, page) {
  const bare = line.replace(/"[^"]*"|'[^']*'/g, "TEXT").replace(/\s#.*/, "");
  const script = /\bnpm run (\S+)/.exec(bare)?.[1];
  if (script) return script in scripts ? [] : [script];
  const words = /(?:\bsurefoot|npm start --|cli\/main\.js) (.*)/.exec(bare)?.[1]?.split(/\s+/);
  const file = /\bnode (\S+\.m?js)/.exec(bare)?.[1];
  if (!words) return !file || [".", dirname(page)].some((from) => existsSync(join(from, file))) ? [] : [file];
  const names = words.filter((word, n) => /^[a-z]+$/.test(word) && !words[n - 1]?.startsWith("--"));
  const exists = (path) => FLAGS.some((known) => known.startsWith(`${path} -`));
  const paths = [2, 1, 0].map((length) => ["surefoot", ...names.slice(0, length)].join(" ")).filter(exists);
  if (names.length > 0 && paths[0] === "surefoot") return [names[0]];
  const flags = words.filter((word) => word.startsWith("--") && word !== "--help");
  return flags.filter((flag) => !FLAGS.includes(`${paths[0]} ${flag}`));
}

test.for(written("sh"))("the commands at $place exist, with their flags", ({ file, content }) => {
  const commands = content.replaceAll("\\\n", " ").split(/\n|&&/);
  expect(commands.flatMap((line) => findUnknown(line, file))).toEqual([]);
});

test.for(["surefoot rn", "surefoot run --plann a.md", "npm run nothing", "node nothing.mjs"])(
  "%s is noticed",
  (line) => {
    expect(findUnknown(line, "README.md")).toHaveLength(1);
  },
);
