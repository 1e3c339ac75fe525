// What `npm start` shows: three real commands, on a copy of examples/shop.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import colors from "picocolors";

const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const example = fileURLToPath(new URL("../examples/shop", import.meta.url));

const ACTS = [
  ["A plan that ships an unpaid order is refused before it runs.", "check ships-unpaid.md --input order=A1", 1],
  [
    "The right plan runs, and its receipt is written from the journal.",
    "run --plan fulfil.md --input order=A1 --yes -q",
    0,
  ],
  [
    "A payment fails. What came before is undone, and the run is not done.",
    "run --plan fulfil.md --input order=A2 --yes -q",
    1,
  ],
];

/** Gives whether each command ended as its heading says. */
export function tour() {
  const cwd = mkdtempSync(join(tmpdir(), "surefoot-tour-"));
  try {
    for (const file of ["shop.json", "fulfil.md", "ships-unpaid.md"])
      copyFileSync(join(example, file), join(cwd, file));
    const place = ["--config", join(example, "surefoot.config.mjs"), "--journal", "runs.db"];
    // The user's own servers and model have no part in this.
    const env = { ...process.env, SUREFOOT_TEMPORAL: undefined, SUREFOOT_MODEL: undefined };
    for (const [n, [heading, command, exit]] of ACTS.entries()) {
      console.log(`${colors.bold(`${n + 1}. ${heading}`)}\n${colors.dim(`$ surefoot ${command}`)}`);
      const args = [cli, ...command.split(" "), ...place];
      if (spawnSync(process.execPath, args, { cwd, env, stdio: "inherit" }).status !== exit) return false;
      console.log();
    }
    const { stock, cards, shipped } = JSON.parse(readFileSync(join(cwd, "shop.json"), "utf8"));
    console.log(
      `shop.json now has ${stock.desk} desk in stock, $${cards["gift-2"]} on its card, and only ${shipped} shipped.`,
    );
    console.log("The tools and plans are in examples/shop. To have a model plan a job: npm start -- --model local");
    return true;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
