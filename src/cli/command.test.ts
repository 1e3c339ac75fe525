import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";

// The journal lies beside the config, so each test names the example through a file of its own.
const FRIDGE = ["--config", join("config", "fridge.mjs")];
const FRIDGE_CONFIG = `export { default } from "${pathToFileURL("examples/fridge/surefoot.config.mjs")}";`;
const PLAN = ["run", "--plan", resolve("examples/fridge/plan.md"), ...FRIDGE];

/** The built command, in a folder of its own with a fridge in it. */
function place(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-command-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "config"));
  writeFileSync(join(folder, FRIDGE[1]), FRIDGE_CONFIG);
  for (const [name, text] of Object.entries({ "fridge.json": '{"milk": 1, "eggs": 4}', ...files })) {
    writeFileSync(join(folder, name), text);
  }
  const options = { cwd: folder, env: { PATH: process.env.PATH, ANTHROPIC_API_KEY: "dummy" } };
  const surefoot = (...args) =>
    new Promise((done) => {
      execFile(process.execPath, [resolve("dist/cli/main.js"), ...args], options, (error, out, err) => {
        done({ exit: error?.code ?? 0, out, err, ...(args.includes("--json") && JSON.parse(out)) });
      });
    });
  return { folder, surefoot, read: (name) => readFileSync(join(folder, name), "utf8") };
}

/** A config module with one tool, and a model that follows `script`. */
const configWith = (script, run = '() => "noted"', input = undefined) => ({
  "surefoot.config.mjs": `
    import { agent } from ${JSON.stringify(pathToFileURL("dist/index.js").href)};
    import { scripted } from ${JSON.stringify(pathToFileURL("dist/testing.js").href)};
    export default agent({ model: scripted(${script}), tools: [{ name: "note", input: ${JSON.stringify(input)}, run: ${run} }] });`,
});

test("the fridge job waits for approval, and another process finishes it with the run's own config", async () => {
  const { surefoot, read } = place();
  const paused = await surefoot(...PLAN, "--id", "r1");
  expect([paused.exit, paused.out.includes("surefoot approve r1 1")]).toEqual([3, true]);
  expect(await surefoot("prune", "--older-than", "0", "--json")).toMatchObject({ pruned: [] });
  expect(await surefoot("approve", "r1", "--json")).toMatchObject({ exit: 0, status: "done" });
  expect(read("shopping-list.txt")).toBe("milk\n");
  expect((await surefoot("show", "r1", "--plan")).out).toBe(readFileSync("examples/fridge/plan.md", "utf8"));
  expect((await surefoot("runs")).out).toMatch(/^r1 +done .*Count the milk/);
  expect(await surefoot("prune", "--older-than", "0", "--json")).toMatchObject({ pruned: ["r1"] });
});

test("a suggested command finds the run in the journal that was named", async () => {
  const { surefoot, read } = place();
  const { out } = await surefoot(...PLAN, "--id", "r1", "--journal", "other.db");
  const suggested = /surefoot (approve .*)/.exec(out)[1].match(/'[^']*'|\S+/g);
  expect((await surefoot(...suggested.map((word) => word.replaceAll("'", "")))).exit).toBe(0);
  expect(read("shopping-list.txt")).toBe("milk\n");
});

test("edits that do not fit, and a reply that no model could take, leave the run as it was", async () => {
  const { surefoot, read } = place();
  await surefoot(...PLAN, "--id", "r1");
  const slip = await surefoot("approve", "r1", "--args", '{"itme": "milk"}');
  expect([slip.exit, slip.err]).toEqual([2, expect.stringMatching(/do not fit \(item.*still waits/)]);
  expect((await surefoot("approve", "r1", "--file", "fridge.json")).err).toMatch(/is a call.*still waits/);
  expect((await surefoot("approve", "r1", "--args", '{"item": "milk"}')).exit).toBe(0);
  expect(read("shopping-list.txt")).toBe("milk\n");
  const reply = await surefoot("reply", "r1", "Thanks");
  expect([reply.exit, reply.err]).toEqual([2, expect.stringMatching(/new goal.*--model/)]);
  expect(await surefoot("show", "r1", "--json")).toMatchObject({ status: "done" });
});

test("with a list that cannot be written the fridge job is not done", async () => {
  const { surefoot, folder } = place();
  mkdirSync(join(folder, "shopping-list.txt"));
  const { exit, out } = await surefoot(...PLAN, "--yes");
  expect([exit, /incomplete \(failed\).*EISDIR/s.test(out)]).toEqual([1, true]);
});

test("a key in the environment selects no model, and three lines say how to name one", async () => {
  const { exit, err } = await place().surefoot("run", "Hello");
  expect([exit, err.trim().split("\n").length, err.includes("--model")]).toEqual([2, 3, true]);
});

test("control characters from tools and models never reach the terminal raw", async () => {
  const nasty = JSON.stringify("\u001b]0;owned\u0007\u009b2J\r\u202e");
  const script = `[{ text: ${nasty}, calls: [{ tool: "note" }] }, ${nasty} + "end"]`;
  const { surefoot } = place(configWith(script, `() => ${nasty}`));
  for (const args of [
    ["run", "Note it.", "--yes", "--id", "r"],
    ["show", "r"],
    ["show", "r", "--json"],
  ]) {
    const { out, err } = await surefoot(...args);
    expect(out).toMatch(/owned/);
    expect(out + err).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
});

test("plan mode saves its plan once its question is answered, and overwrites nobody's edits", async () => {
  const plan = "# Note\n\n- [ ] Note it\n  - call: `note({})`\n";
  const question = '{ calls: [{ tool: "ask_person", args: { question: "Which?" } }] }';
  const { surefoot, read, folder } = place(
    configWith(`({ text }) => text.includes("the red one") ? ${JSON.stringify(plan)} : (${question})`),
  );
  expect((await surefoot("plan", "Note it.", "-o", "plan.md", "--id", "r")).exit).toBe(3);
  expect([(await surefoot("reply", "r", "the red one")).exit, read("plan.md")]).toEqual([0, plan]);
  writeFileSync(join(folder, "plan.md"), "mine");
  expect((await surefoot("resume", "r")).err).toMatch(/not saved/);
  expect([(await surefoot("plan", "Again.", "-o", "plan.md")).exit, read("plan.md")]).toEqual([2, "mine"]);
});

test("check shows each problem under its file and line, and tools shows contracts", async () => {
  const { surefoot } = place({ "bad.md": "# Bad\n- Count\n  - call: fridge.cuont({})\n" });
  const { exit, out } = await surefoot("check", "bad.md", ...FRIDGE);
  expect([exit, /^bad\.md:3: .*fridge\.count.*\n +- call: fridge\.cuont/.test(out)]).toEqual([1, true]);
  expect((await surefoot("tools", ...FRIDGE)).out).toMatch(
    /shopping\.add\(\{item: .*write.*requires: counted\(item\)/s,
  );
});

test.each([
  [["run", "--plan", "gone.md"], /gone\.md: there is no such file/],
  [["run", "Hi", "--stratgy", "plan"], /Did you mean --strategy/],
  [["run", resolve("examples/fridge/plan.md")], /is a file, not a goal.*--plan/],
  [["show", "nope"], /no run "nope"/],
  [["runs", "--journal", "fridge.json"], /fridge\.json/],
])("%j exits 2 with a message, also as JSON", async (args, message) => {
  const { exit, err, error } = await place().surefoot(...args, "--json");
  expect([exit, message.test(err), message.test(error.message), /\n\s+at /.test(err)]).toEqual([2, true, true, false]);
});

test("a run is saved, its routine fails on another day, and a retry finishes it with no model", async () => {
  const routine = "await note({ who: input.who });";
  const note = `async () => { if ((await import("node:fs")).existsSync("down")) throw new Error("It is down."); }`;
  const script = `[({ text }) => text.includes("done once") ? ${JSON.stringify(routine)} : { calls: [{ tool: "note", args: { who: "ann" } }] }, "Noted."]`;
  const { surefoot, folder, read } = place(configWith(script, note, { properties: { who: { type: "string" } } }));
  const first = await surefoot("run", "Take a note", "--input", "who=ann", "--strategy", "react", "--yes", "--id", "a");
  expect(first.err).not.toMatch(/Warning/);
  expect(await surefoot("save", "a", "-o", "note.js", "--json")).toMatchObject({ exit: 0, saved: true });
  expect(read("note.js")).toBe(`${routine}\n`);
  writeFileSync(join(folder, "down"), "");
  expect((await surefoot("run", "--program", "note.js", "--input", "who=bo", "--yes", "--id", "b")).exit).toBe(1);
  rmSync(join(folder, "down"));
  expect(await surefoot("retry", "b", "--json")).toMatchObject({ id: "b", status: "done", usage: { modelCalls: 0 } });
});
