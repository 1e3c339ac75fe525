import { expect, test } from "vitest";
import { adding, end, inBrowser, soon, step } from "./stage.fixture.js";

const NEVER_JAM = { kind: "never", tool: "shopping.add", args: { item: "jam" } } as const;

inBrowser("the app shows only what happened", (at) => {
  const nodes = () => at.page.locator(".node").evaluateAll((all) => all.map((node) => node.getAttribute("title")));
  async function walk(goal: string, lines: string[], ...flags: string[]) {
    at.write("flow.mmd", ["flowchart TD", ...lines].join("\n"));
    await at.open(`/runs/${(await at.surefoot("run", goal, "--workflow", "flow.mmd", ...flags)).id}`);
  }

  test("two branches that fit the calls are both undetermined", async () => {
    const chart = ["q{Eligible?} -->|yes| a[mail.send] --> Approved", "q -->|no| b[mail.send] --> Refused"];
    await walk("Refuse Ann", chart, "--yes");
    await soon(nodes).toEqual([
      "Eligible?: Done",
      "mail.send: Undetermined",
      "Approved: Undetermined",
      "mail.send: Undetermined",
      "Refused: Undetermined",
    ]);
  });

  test("a charted write that failed is shown as failed", async () => {
    await walk("Boast", ["Start --> a[shopping.add] --> End"], "--yes");
    await soon(nodes).toEqual(["Start: Done", "shopping.add: Failed", "End: Not run"]);
  });

  test("of one tool's two nodes, only the one whose call waits is waiting", async () => {
    await walk("Twice", ["a[shopping.add] --> b[shopping.add] --> End"]);
    await soon(nodes).toEqual(["shopping.add: Waiting", "shopping.add: Not run", "End: Not run"]);
    await at.press("Approve");
    await soon(nodes).toEqual(["shopping.add: Done", "shopping.add: Waiting", "End: Not run"]);
  });

  test("only the open one of two edges is taken, a loop has its arrow, and a follow-up keeps the path", async () => {
    await walk("Enough milk?", [
      "Start -->|small talk| End",
      "Start --> a[fridge.count]",
      "a -->|result < 2| a",
      "a -->|result > 5| End",
      "a -->|result > 50| End",
    ]);
    const taken = () => at.page.locator('.edge[data-taken="true"] title').allTextContents();
    await soon(taken).toEqual(["result < 2", "result > 5"]);
    const loop = at.page.locator(".edge").filter({ hasText: "result < 2" }).locator("path");
    const { start, tip } = await loop.evaluate((path: SVGPathElement) => ({
      start: path.getPointAtLength(0).x,
      tip: path.getPointAtLength(path.getTotalLength()).x,
    }));
    expect(tip).toBeCloseTo(start);
    await at.page.getByLabel("Follow up").fill("thanks");
    await at.press("Send");
    await at.see("You are welcome.");
    await at.page.getByLabel("Turn").selectOption({ label: "2 of 2: thanks" });
    await soon(taken).toEqual(["small talk"]);
    await at.page.reload();
    await soon(taken).toEqual(["result < 2", "result > 5"]);
  });

  test("a step whose call was edited shows the arguments that ran", async () => {
    await at.start({ plan: `# Shop\n\n${adding("milk")}` });
    await at.press("Edit arguments");
    await at.page.getByLabel("Arguments").fill('{ "item": "oat milk" }');
    await at.press("Approve as edited");
    const done = at.page.locator('[data-step="done"]');
    expect(await done.locator(".edited").innerText()).toMatch(/edited\s*shopping\.add\(\{item: "oat milk"\}\)/);
    expect(await done.locator("s").innerText()).toContain('"milk"');
  });

  test("a denied write stands beside an answer that claims it, with the run's cost", async () => {
    await at.start({ goal: "Claim the tea" });
    await at.press("Deny…");
    await at.press("Deny");
    expect(await at.region("Not done").innerText()).toMatch(/shopping\.add\(\{item: "tea"\}\).*said no/);
    expect(await at.region("Answer").innerText()).not.toContain("passed the audit");
    expect(await at.page.locator(".facts").innerText()).toMatch(/Done.*\$\d/s);
  });

  test("the page says when a rule holds, and forgetting it frees a paused run", async () => {
    const lesson = {
      id: "jam",
      scope: "",
      text: "No jam.",
      goal: "Twice",
      run: null,
      helped: 0,
      failed: 0,
      created: 1,
    };
    await at.withJournal(({ lessons }) => lessons.put({ ...lesson, rule: NEVER_JAM }));
    const id = await at.start({ goal: "Twice", reflect: 2 });
    await at.see("Needs approval");
    await at.follow("Lessons");
    await at.see(/The gate enforces it only in runs with more than one trial/);
    await at.press("Forget");
    await at.page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
    await at.see("No lessons yet");
    await at.open(`/runs/${id}`);
    await at.press("Approve");
    await at.region("Approve this call?").filter({ hasText: "jam" }).waitFor();
  });

  test("a trial that gets stuck says so", async () => {
    await at.start({ goal: "Circle", reflect: 2 });
    await at.region("Receipt").waitFor();
    await at.follow("Trials");
    await soon(() => at.page.locator("ol > li").first().innerText()).toMatch(/Trial 1\s+Stuck\s+Fell short\s+\w/);
  });

  test("a trial with only a good call is not blamed for an earlier one, and an edited lesson keeps its words", async () => {
    await at.start({ goal: "Learn to shop", reflect: 2, yes: true });
    await at.region("Receipt").waitFor();
    await at.follow("Lessons");
    const card = at.page.getByRole("listitem").filter({ hasText: "never shopping.add" });
    expect(await card.innerText()).toContain("failed 0");
    await card.getByRole("button", { name: "Edit" }).click();
    await at.page.getByRole("textbox", { name: "Lesson" }).fill("My own words.");
    await at.page.reload();
    await at.press("Save");
    await card.getByRole("paragraph").filter({ hasText: "My own words." }).waitFor();
    await at.start({ goal: "Learn to shop", reflect: 2, yes: true });
    await at.region("Receipt").waitFor();
    await at.follow("Trials");
    const second = at.page.locator("ol > li").nth(1);
    expect(await second.innerText()).toMatch(/My own words.*Blocked by an earlier trial.*caviar/s);
    expect(await second.innerText()).not.toContain("Fell short");
  });

  test("a grounded run that says done too soon has a clean answer", async () => {
    at.write("note.txt", "Buy tea");
    await at.start({ goal: "Hasty", strategy: "grounded", require: ["note.read"], yes: true });
    expect(await at.region("Answer").innerText()).not.toContain("Not done yet");
    await at.see("The audit sent it back");
  });

  test("a run that is killed during a write keeps its tokens, waits, and is settled with a result", async () => {
    const child = at.spawn(["run", "Order a cake", "--yes", "--quiet"]);
    await soon(() => at.read("writes.log")).toBe("order large\n");
    await at.follow("Runs");
    const row = at.page.getByRole("row").filter({ hasText: "Order a cake" });
    expect(await row.locator('[data-unit="tokens"]').innerText()).toMatch(/^[1-9]/);
    await end(child, "SIGKILL");
    await row.getByText("Uncertain write").waitFor();
    expect(await row.locator('[data-unit="tokens"]').innerText()).toMatch(/^[1-9]/);
    await at.page.getByRole("table", { name: "Waiting for you" }).getByRole("link", { name: "Order a cake" }).click();
    expect(await at.region("Did this write happen?").innerText()).toContain("The run stopped while it was in flight");
    await at.page.getByLabel("Result, as JSON").fill('{ "order": "C7" }');
    await at.picture("killed");
    await at.press("It happened: go on");
    await at.see("It is ordered.");
    await at.see('→ {"order":"C7"}');
    expect(at.read("writes.log")).toBe("order large\n");
  });

  test("a write that happened, and whose result a step needs, asks for that result alone", async () => {
    const steps = step("Pay", "id: paid", "call: card.pay({})") + step("List", "call: shopping.add({ item: paid })");
    await at.start({ plan: `# Pay\n\n${steps}`, yes: true });
    await at.press("It happened: go on");
    const card = at.region("What was its result?");
    await card.getByLabel("Result, as JSON").fill("tea");
    expect(await card.getByRole("button").allTextContents()).toEqual(["It happened: go on"]);
    await at.press("It happened: go on");
    await at.see(/^The result must be JSON/);
    await card.getByLabel("Result, as JSON").fill('"tea"');
    await at.press("It happened: go on");
    await soon(() => at.read("writes.log")).toBe("add tea\n");
  });

  test("a group whose writes were undone only in part says that some still stand", async () => {
    const both = `${adding("milk")}  - undo: shopping.remove({ item: "milk" })\n${adding("tea")}`;
    const group = step("Shop") + both.replace(/^-|^ /gm, "  $&");
    await at.start({ plan: `# Go out\n\n${group}${step("Open", "call: door.open({})")}`, yes: true });
    await at.region("Receipt").waitFor();
    const first = at.page.locator("[data-step]").first();
    await soon(() => first.innerText()).toMatch(/Shop\s+Undone\s+Some of its writes still stand/);
  });

  test("a request about an undo says so", async () => {
    const undone = `${adding("milk")}  - undo: card.pay({})\n`;
    await at.start({ plan: `# Shop\n\n${undone}${step("Open", "call: door.open({})")}` });
    const card = at.region("Approve this call?");
    for (const tool of ["shopping.add", "door.open"]) {
      await card.filter({ hasText: tool }).getByRole("button", { name: "Approve" }).click();
    }
    const undo = 'This is an undo: it takes back shopping.add({item: "milk"}).';
    await card.filter({ hasText: undo }).getByRole("button", { name: "Approve" }).click();
    expect(await at.region("Did this write happen?").innerText()).toContain(undo);
  });
});
