// What is in these snapshots is promised to users. Add to them freely, with `vitest -u`, but take nothing out.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));

function exportsOf(file) {
  const source = readFileSync(file.replace(/\.js$/, ".d.ts"), "utf8");
  const listed = [...source.matchAll(/^export (?:type )?\{(.*?)\}/gm)].flatMap(
    ([, names]) => names.match(/\w+(?=\s*(?:,|$))/g) ?? [],
  );
  const declared = [...source.matchAll(/^export (?:declare )?(?:type|const|function|class|interface) (\w+)/gm)];
  return [...listed, ...declared.map(([, name]) => name)].sort();
}

test("the library's exports", async () => {
  const lines = Object.entries(exports)
    .filter(([, file]) => file.endsWith(".js"))
    .flatMap(([path, file]) => exportsOf(file).map((name) => `${path.replace(".", "surefoot")} ${name}`));
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("promised/exports.txt");
});

function usageOf(path) {
  const help = execFileSync(process.execPath, ["dist/cli/main.js", ...path, "--help"], { encoding: "utf8" });
  const flags = [...new Set(help.match(/(?<![\w-])--[a-z-]+/g))].filter((flag) => flag !== "--help").sort();
  const commands = (/^Commands:\n((?: .*\n)+)/m.exec(help)?.[1].match(/(?<=^ {2})\w+/gm) ?? []).filter(
    (name) => name !== "help",
  );
  const own = flags.map((flag) => ["surefoot", ...path, flag].join(" "));
  return [...own, ...(path[0] === "pddl" ? [] : commands.flatMap((name) => usageOf([...path, name])))];
}

test("the command's flags", async () => {
  await expect(`${usageOf([]).join("\n")}\n`).toMatchFileSnapshot("promised/flags.txt");
});
