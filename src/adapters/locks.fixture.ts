import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Journal, Lock } from "../core/journal.js";

export const alone = (name: string): Lock => ({ name, shared: false });
export const shared = (name: string): Lock => ({ name, shared: true });

export async function lock(journal: Journal, locks: Lock[], ms = 30_000, run?: string) {
  if (!journal.lock) throw new Error("This journal has no locks.");
  return journal.lock(locks, AbortSignal.timeout(ms), run);
}

export const isKeptWaiting = (journal: Journal, locks: Lock[]) =>
  expect(lock(journal, locks, 300)).rejects.toMatchObject({ name: "TimeoutError" });

/** Runs `script` in another process, with the built `journal` open, and waits for its first line. */
export async function startProcess(kind: string, args: unknown[], script: string) {
  const source = `
    import { ${kind} } from "${new URL(`../../dist/adapters/${kind}/index.js`, import.meta.url)}";
    const journal = ${kind}(...${JSON.stringify(args)});
    const lock = (...names) => journal.lock(names.map((name) => ({ name, shared: false })), AbortSignal.timeout(50_000));
    const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    ${script}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", source], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  await once(child.stdout, "data");
  return Object.assign(child, { exited });
}

export const HOLD = `await lock("a"); console.log("held"); process.stdin.resume();`;

/** What the locks of a journal that processes share must do. `newPlace` gives the path or URL of an empty one. */
export function locksContract(
  kind: string,
  open: (place: string) => Journal,
  newPlace: () => Promise<string> | string,
) {
  function connect(place: string): Journal {
    const journal = open(place);
    onTestFinished(() => journal.close());
    return journal;
  }
  async function pair(): Promise<[Journal, Journal]> {
    const place = await newPlace();
    return [connect(place), connect(place)];
  }

  describe("the locks of writes", () => {
    test.each([
      [alone("a"), alone("a")],
      [alone("a"), shared("a")],
      [shared("a"), alone("a")],
    ])("%j keeps %j waiting until it is released", async (first, second) => {
      const [one, other] = await pair();
      const release = await lock(one, [first]);
      await isKeptWaiting(other, [second]);
      await isKeptWaiting(one, [second]);
      const waiting = lock(other, [second]);
      await release();
      await waiting;
    });

    test("shared locks overlap, and the last of them keeps a writer out", async () => {
      const [one, other] = await pair();
      const releases = await Promise.all([one, one, other].map((journal) => lock(journal, [shared("a")])));
      await releases[0]?.();
      await releases[2]?.();
      await isKeptWaiting(other, [alone("a")]);
    });

    test("names that differ at all overlap, whatever they hold", async () => {
      const [one, other] = await pair();
      const long = "'\"/..\\🥛".repeat(100_000);
      await lock(one, ["", "a\0b", "\ud800", long].map(alone));
      await lock(other, ["A", "a\0c", "\ud801", `${long}.`].map(alone));
      await isKeptWaiting(other, [alone(long)]);
    });

    test("another journal's locks are its own", async () => {
      await lock(connect(await newPlace()), [alone("a")]);
      await expect(lock(connect(await newPlace()), [alone("a")])).resolves.toBeTypeOf("function");
    });

    test("a request that is aborted keeps none of its locks", async () => {
      const [one, other] = await pair();
      await lock(one, [alone("b")]);
      await isKeptWaiting(other, [alone("a"), alone("b")]);
      await lock(one, [alone("a")]);
    });

    test("a second release does not free the next holder's lock", async () => {
      const [one, other] = await pair();
      const release = await lock(one, [alone("a")]);
      await release();
      await lock(one, [alone("a")]);
      await release();
      await isKeptWaiting(other, [alone("a")]);
    });

    test("new readers do not pass a writer that waits", async () => {
      const [one, other] = await pair();
      const release = await lock(one, [shared("a")]);
      await (await lock(other, [alone("warm")]))();
      const writer = lock(other, [alone("a")]);
      await sleep(500);
      await isKeptWaiting(one, [shared("a")]);
      await release();
      await writer;
    });

    test("a crowd that waits leaves the journal usable", async () => {
      const [one, other] = await pair();
      const names = Array.from({ length: 100 }, (_, n) => `${100 + n}`);
      const release = await lock(one, names.map(alone));
      const crowd = Promise.all(names.map((name) => lock(other, [alone(name)])));
      await (await other.own("r")).append([{ type: "reply", text: "", at: 1 }], { flush: true });
      await release();
      expect(await crowd).toHaveLength(100);
    });

    test("closing the journal lets its locks go", async () => {
      const [one, other] = await pair();
      const release = await lock(one, [alone("a")]);
      await one.close();
      await lock(other, [alone("a")]);
      await release();
      await isKeptWaiting(other, [alone("a")]);
    });

    test("a killed holder's lock passes to the one that waits", async () => {
      const place = await newPlace();
      const child = await startProcess(kind, [place], HOLD);
      const journal = connect(place);
      await isKeptWaiting(journal, [alone("a")]);
      const waiting = lock(journal, [alone("a")]);
      child.kill("SIGKILL");
      await waiting;
    });

    test("a process that takes a lock again and again does not starve another", async () => {
      const place = await newPlace();
      const greedy = `for (;;) { const release = await lock("a"); console.log(); await sleep(200); await release(); }`;
      await startProcess(kind, [place], greedy);
      const journal = connect(place);
      for (let round = 0; round < 3; round++) await (await lock(journal, [alone("a")], 5000))();
    });

    test("processes with overlapping sets of locks lose no update, and never deadlock", async () => {
      const [place, folder] = [await newPlace(), mkdtempSync(join(tmpdir(), "surefoot-locks-"))];
      onTestFinished(() => rmSync(folder, { recursive: true }));
      for (const name of "abc") writeFileSync(join(folder, name), "0");
      const script = (names: string) => `
        const { readFileSync, writeFileSync } = await import("node:fs");
        process.chdir(${JSON.stringify(folder)});
        console.log("ready");
        await process.stdin.toArray();
        await Promise.all([1, 2].map(async () => {
          for (let round = 0; round < 10; round++) {
            const release = await lock(..."${names}");
            const counts = [..."${names}"].map((name) => [name, Number(readFileSync(name))]);
            await sleep(1);
            for (const [name, count] of counts) writeFileSync(name, String(count + 1));
            await release();
          }
        }));`;
      const children = await Promise.all(["ab", "bc", "ac"].map((names) => startProcess(kind, [place], script(names))));
      for (const child of children) child.stdin.end();
      await Promise.all(children.map(({ exited }) => exited));
      expect([..."abc"].map((name) => readFileSync(join(folder, name), "utf8"))).toEqual(["40", "40", "40"]);
    });
  });
}
