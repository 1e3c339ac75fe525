import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";

/** From the bottom up. A part may import those of its own row and of the rows before. */
const LAYERS = [
  ["core"],
  ["languages"],
  ["runtime"],
  ["strategies"],
  ["views"],
  ["adapters"],
  ["agent", "session", "check", "testing"],
  ["project"],
  ["integrations"],
  ["index", "server"],
  ["cli"],
];

const partOf = (path) => path.split(/[/.]/)[0];
const layerOf = (part) => LAYERS.findIndex((parts) => parts.includes(part));

const imports = readdirSync("src", { recursive: true })
  .filter((file) => /(?<!\.test|\.fixture)\.ts$/.test(file))
  .flatMap((file) =>
    [...readFileSync(join("src", file), "utf8").matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, target]) => ({
      file,
      target: target.startsWith(".") ? relative("src", join("src", dirname(file), target)) : undefined,
    })),
  );

test("imports point down only", () => {
  const ours = imports.filter(({ target }) => target);
  expect(ours.length).toBeGreaterThan(100);
  const up = ours.filter(({ file, target }) => {
    const [from, to] = [file, target].map((path) => layerOf(partOf(path)));
    return to < 0 || from < to;
  });
  expect(up).toEqual([]);
});

test("the planner imports nothing but itself", () => {
  const isPlanner = (path = "") => path.startsWith("languages/pddl/");
  expect(imports.filter(({ file, target }) => isPlanner(file) && !isPlanner(target))).toEqual([]);
});

test("importing surefoot loads no provider, parser, native addon or server", () => {
  const hook = `export function load(url, context, next) { process._rawDebug(url); return next(url, context); }`;
  const script = `(await import("node:module")).register("data:text/javascript,${hook}"); await import("surefoot");`;
  const loaded = execFileSync("sh", ["-c", '"$0" --input-type=module -e "$1" 2>&1', process.execPath, script]);
  // The build inlines some packages, and then only the source maps name them.
  const maps = (String(loaded).match(/^file:.*/gm) ?? []).map((url) => new URL(`${url}.map`)).filter(existsSync);
  const inlined = maps.flatMap((map) => JSON.parse(readFileSync(map, "utf8")).sources);
  const packages = new Set([loaded, ...inlined].join("\n").match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g));
  expect([...packages].sort()).toEqual(["fastest-levenshtein"]);
});

test("no file of the runtime imports itself through others, not even for a type", () => {
  const inRuntime = imports.filter(({ file, target }) => partOf(file) === "runtime" && target);
  const cleared = new Set();
  const findRing = (file, path) => {
    if (path.includes(file)) return [...path.slice(path.indexOf(file)), file];
    if (cleared.has(file)) return undefined;
    for (const { target } of inRuntime.filter((one) => one.file === file)) {
      const ring = findRing(target.replace(/\.js$/, ".ts"), [...path, file]);
      if (ring) return ring;
    }
    cleared.add(file);
  };
  expect(inRuntime.map(({ file }) => findRing(file, [])).find(Boolean)).toBeUndefined();
});
