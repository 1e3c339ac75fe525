// The short simulation. It replaces the timers of its process, so each test starts one.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { FACES } from "./faces/index.mjs";
import { SAFEGUARDS } from "./safeguards.mjs";

const RUN = fileURLToPath(new URL("../../bench/simulation/run.mjs", import.meta.url));

const simulate = (...args: string[]) =>
  new Promise<{ seen: object; objections: object }>((resolve, reject) => {
    execFile(process.execPath, [RUN, "--json", ...args], (error, stdout) =>
      stdout ? resolve(JSON.parse(stdout)) : reject(error),
    );
  });

test("500 scenarios keep the six promises", { timeout: 600_000 }, async () => {
  const { seen, objections } = await simulate("--scenarios", "500");
  expect(objections).toEqual({});
  const decisions = ["approved", "denied", "edited", "happened", "not-happened"].map((one) => `decision: ${one}`);
  const features = ["crashes", "retries", "routines", "second runs", "undos", ...decisions];
  expect(Object.keys(seen)).toEqual(expect.arrayContaining([...FACES.map(({ name }) => `face: ${name}`), ...features]));
});

test.each(Object.entries(SAFEGUARDS))(
  "without the safeguard %s, the judge objects",
  { timeout: 600_000 },
  async (name, { promise, seed = 1 }) => {
    const { objections } = await simulate(
      "--seed",
      `${seed}`,
      "--scenarios",
      "5000",
      "--examples",
      "0",
      "--without",
      name,
    );
    expect(Object.keys(objections).map((kind) => Number.parseInt(kind, 10))).toContain(promise);
  },
);
