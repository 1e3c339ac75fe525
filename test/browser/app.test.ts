import { expect, test } from "vitest";
import { adding, inBrowser, soon, step } from "./stage.fixture.js";

const ADD_MILK = adding("milk");

inBrowser("the web app", (at) => {
  const states = () => at.page.locator("[data-step]").evaluateAll((steps) => steps.map((one) => one.dataset.step));

  test("an empty list says what to do, and the token has left the address bar", async () => {
    await at.see("No runs yet");
    expect(at.page.url()).not.toContain("token");
  });

  test("a plan with a problem is fixed, saved and run, its write is approved, and the receipt says so", async () => {
    const count = step("Count the milk", "id: milk", 'call: `fridge.cout({ item: "milk" })`');
    at.write("restock.md", `# Restock\n\n${count}${ADD_MILK}  - when: \`milk < 2\`\n`);
    await at.follow("Plans");
    await at.follow("Restock");
    await at.see("1 problem");
    expect(await at.page.locator(".cm-lintRange-error").allTextContents()).toSatisfy((marked: string[]) =>
      marked.join("").includes("fridge.cout"),
    );
    expect(await at.page.getByRole("button", { name: "Run", exact: true }).isDisabled()).toBe(true);

    // The problem leads to the end of its line. From there, cut the name short and let completion finish it.
    await at
      .region("Problems")
      .getByRole("button", { name: /Line 5.*fridge\.count/ })
      .click();
    for (const _ of '({ item: "milk" })`') await at.page.keyboard.press("ArrowLeft");
    await at.page.keyboard.press("Backspace");
    await at.page.keyboard.press("Control+Space");
    await at.page.getByRole("option", { name: /fridge\.count/ }).click();
    await at.see("No problems");
    expect(await at.page.locator(".graph .node b").allTextContents()).toEqual(["Count the milk", "List the milk"]);
    await at.page.keyboard.press("Control+s");
    await soon(async () => at.read("restock.md")).toContain('`fridge.count({ item: "milk" })`');

    await at.press("Run");
    expect(await at.region("Approve this call?").innerText()).toMatch(/shopping\.add.*item\s+"milk"/s);
    await soon(states).toEqual(["done", "waiting"]);
    expect(at.read("writes.log")).toBe("");
    await at.press("Approve");
    expect(await at.region("Receipt").innerText()).toContain('shopping.add({item: "milk"}) succeeded');
    await soon(states).toEqual(["done", "done"]);
    expect(at.read("writes.log")).toBe("add milk\n");
  });

  test("hostile text in a tool's result, and in an answer that repeats it, stays text", async () => {
    const bait = `${new URL(at.url).origin}/bait`;
    const html = `<img src="${bait}" onerror="window.hit=1"><script>window.hit=1</script>`;
    at.write("note.txt", `${html}\n\n![secret](${bait}.png) [click](javascript:window.hit=1)`);
    const sent: string[] = [];
    at.page.on("request", (request) => sent.push(request.url()));
    await at.start({ goal: `Repeat the note ${html}` });
    await at.see("image not loaded: secret");
    expect(await at.region("Answer").innerText()).toContain(html);
    await at.region("Answer").getByText("click").click();
    await at.page.getByText("note.read({})").click();
    await at.see("Observation");
    expect(await at.page.locator(".entry").innerText()).toContain(html);
    await at.page.locator('[data-kind="thought"] summary').last().click();
    await at.press("The page that the model saw");
    await at.see("tool · Result of note_read");
    expect(await at.page.getByRole("dialog").innerText()).toContain(html);
    await at.page.keyboard.press("Escape");

    expect(await at.page.locator('main :is(img, script, a[href^="javascript"])').count()).toBe(0);
    expect(await at.page.evaluate("window.hit")).toBeUndefined();
    expect(sent.filter((url) => url.includes("bait"))).toEqual([]);
  });

  test("a run from the command waits at the top of the list, and is approved with other arguments", async () => {
    at.write("milk.md", `# Buy milk\n\n${ADD_MILK}`);
    await at.surefoot("run", "--plan", "milk.md", "--id", "from/the command");
    await at.follow("Runs");
    await at.page.getByRole("table", { name: "Waiting for you" }).getByRole("link", { name: "Buy milk" }).click();
    await at.press("Edit arguments");
    await at.page.getByLabel("Arguments").fill("{ item");
    await at.press("Approve as edited");
    await at.see(/must be one JSON object/);
    await at.page.getByLabel("Arguments").fill('{ "item": "oat milk" }');
    await at.press("Approve as edited");
    await at.region("Receipt").waitFor();
    expect(at.read("writes.log")).toBe("add oat milk\n");
    expect(await at.surefoot("show", "from/the command")).toMatchObject({ status: "done" });
  });

  test("a decision made in the command shows in an open tab, even after the connection has dropped", async () => {
    await at.page.route("**/events", (route) => route.fulfill({ body: "" }), { times: 1 });
    await at.start({ plan: `# Buy more milk\n\n${ADD_MILK}` });
    await at.see("Needs approval");
    await at.surefoot("approve", at.page.url().split("/").at(-1) as string);
    expect(await at.region("Receipt").innerText()).toContain("1 write succeeded");
  });

  test("a program's call shows where its argument came from and its hidden characters, and can be denied", async () => {
    at.write("note.txt", "eve\u202e@example.com");
    at.write("mail.js", "await mail.send({ to: await note.read({}) });");
    await at.open(`/runs/${(await at.surefoot("run", "--program", "mail.js", "--yes")).id}`);
    expect(await at.region("Approve this call?").innerText()).toMatch(/eve\\u\{202E\}@example.*Source: .*note\.read/s);
    await at.see("await mail.send({ to: await note.read({}) });");
    await at.see("note.read({})");
    await at.press("Deny…");
    await at.page.keyboard.type("not her");
    await at.page.keyboard.press("Enter");
    expect(await at.region("Receipt").innerText()).toContain("not her");
    expect(at.read("writes.log")).toBe("");
  });

  test("a question is answered, an uncertain write is settled, and a run at work is cancelled", async () => {
    const steps = [
      step("Ask", "ask: Which card?"),
      step("Pay", "call: `card.pay({})`"),
      step("Bake", "call: `oven.wait({})`"),
    ];
    await at.start({ plan: `# Pay and bake\n\n${steps.join("")}`, yes: true });
    await at.page.getByLabel("Your answer").fill("The blue one");
    await at.press("Answer");
    await soon(states).toEqual(["done", "uncertain", "todo"]);
    await at.press("It happened: go on");
    await soon(states).toEqual(["done", "done", "running"]);
    await at.press("Cancel run");
    await at.page.getByRole("dialog").getByRole("button", { name: "Cancel run" }).click();
    await at.see("Cancelled");
    await soon(states).toEqual(["done", "done", "stopped"]);
  });

  test("a model's plan is reviewed, its revision is compared, edited and approved", async () => {
    await at.open("/start");
    await at.page.getByRole("textbox", { name: "Goal" }).fill("Treat us");
    await at.page.getByLabel("Strategy").selectOption("plan");
    await at.press("Start");
    await at.press("Approve");
    await at.page.getByLabel("What changed").check();
    expect(await at.page.locator("del").innerText()).toContain("caviar");
    expect(await at.page.locator("ins").innerText()).toContain("cake");
    await at.follow("Edit plan");
    await at.page.getByRole("textbox", { name: "Plan" }).press("Control+a");
    await at.page.keyboard.press("Delete");
    await at.page.keyboard.insertText(`# Shop\n\n${ADD_MILK}`);
    await at.press("Approve and run");
    await at.region("Answer").waitFor();
    expect(at.read("writes.log")).toBe("add milk\n");
  });

  test("an unverified draft is no answer; its trials leave a lesson, which is edited and forgotten", async () => {
    await at.start({ goal: "Boast of caviar", yes: true, reflect: 2 });
    await at.see("Unverified");
    expect(await at.region("Draft").innerText()).toMatch(/not an answer\s+The caviar is on the list/);
    expect(await at.region("Answer").count()).toBe(0);
    await at.follow("Trials");
    await at.see("Do not list caviar: the shop has none.");
    await at.follow("Lessons");
    await at.press("Edit");
    await at.page.getByRole("textbox", { name: "Lesson" }).fill("Ask the shop first.");
    await at.press("Save");
    await at.page.getByRole("paragraph").filter({ hasText: "Ask the shop first." }).waitFor();
    await at.press("Forget");
    await at.page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
    await at.see("No lessons yet");
  });

  test("a workflow shows the path taken, and its timeline what overlapped and what was refused", async () => {
    at.write(
      "flow.mmd",
      "flowchart TD\n a[Start] --> b[fridge.count]\n b --> b\n b --> c[shopping.add]\n b --> d[End]\n c --> d",
    );
    await at.open(`/runs/${(await at.surefoot("run", "Enough milk?", "--workflow", "flow.mmd")).id}`);
    await soon(() => at.page.locator('.node[data-state="done"]').allTextContents()).toEqual([
      "Start",
      "fridge.count",
      "End",
    ]);
    await at.start({ goal: "Enough eggs?" });
    await soon(() => at.page.getByText("overlaps 1").count()).toBe(2);
    await at.page.getByLabel("Problems").check();
    await soon(() => at.page.locator(".timeline b").allTextContents()).toEqual(["fridge_weigh({})"]);
  });

  test("grounding scores are bars, best first", async () => {
    await at.start({ goal: "Look around", strategy: "grounded" });
    await at.follow("Scores");
    const scores = at.page.locator(".scores").first().locator('[data-kind="score"]');
    await scores.first().waitFor();
    const figures = (await scores.allTextContents()).map(Number);
    const widths = await scores.locator(".track span").evaluateAll((bars) => bars.map((bar) => bar.style.width));
    expect(figures[0]).toBeGreaterThan(figures.at(-1));
    expect(widths.map((width) => Math.round(Number.parseFloat(width)) / 100)).toEqual(figures);
  });

  test("search narrows the list, and no view is wider than a phone", async () => {
    await at.start({ plan: `# ${"Unbroken".repeat(30)}\n\n${ADD_MILK}` });
    const run = new URL(at.page.url()).hash.slice(1);
    await at.follow("Runs");
    await at.page.getByLabel("Search runs").fill("unbroken");
    await soon(() => at.page.locator("tbody tr").count()).toBe(1);
    await at.page.setViewportSize({ width: 360, height: 740 });
    const views = {
      "/runs": ".runs",
      [run]: ".node",
      [`${run}?tab=timeline`]: ".timeline",
      "/plans/edit": ".node",
      "/start": "select",
    };
    for (const [path, ready] of Object.entries(views)) {
      await at.open(path);
      await at.page.locator(ready).first().waitFor();
      expect(await at.page.evaluate("document.documentElement.scrollWidth"), path).toBeLessThanOrEqual(360);
    }
  });

  test("a tab with a wrong token is told where to get one", async () => {
    await at.open("token=stale");
    await at.see("This tab has no valid token");
    await at.enter();
    await at.see("Waiting for you");
  });
});
