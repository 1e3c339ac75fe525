import { chmodSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { adding, inBrowser, soon, step } from "./stage.fixture.js";

const PLAN = `# Shop\n\n${adding("milk")}`;

inBrowser("the app loses nothing that was typed", (at) => {
  async function edit(name: string) {
    at.write(name, PLAN);
    await at.open(`/plans/edit?path=${name}`);
    await at.see(name);
    await soon(at.edited).toBe(PLAN);
  }

  test("keys that are typed during a first save stay, with the focus and the options, and save again", async () => {
    await at.open("/plans/edit");
    await at.page.getByText("Options", { exact: true }).click();
    await at.page.getByLabel("Have a model verify").check();
    const { promise: held, resolve: release } = withResolvers();
    await at.page.route("**/api/plan", (route) => held.then(() => route.continue()), { times: 1 });
    await at.typeAtEnd("- [ ] Two");
    await at.page.keyboard.press("Control+s");
    await at.page.keyboard.type(" and");
    release();
    await at.page.getByRole("heading", { name: "plan.md" }).waitFor();
    await at.page.keyboard.type(" more");
    await at.page.keyboard.press("Control+s");
    await soon(() => at.read("plan.md")).toMatch(/Two and more$/);
    expect(await at.page.getByLabel("Have a model verify").isChecked()).toBe(true);
    expect(await at.page.getByRole("alert").count()).toBe(0);
  });

  test("a conflict shows both versions, and discarding leaves the disk's, which then saves", async () => {
    await edit("clash.md");
    await at.typeAtEnd("- [ ] Mine\n");
    at.write("clash.md", `${PLAN}- [ ] Theirs\n`);
    await at.press("Save");
    expect(await at.region("Conflict").locator("del").innerText()).toContain("Theirs");
    expect(await at.region("Conflict").locator("ins").innerText()).toContain("Mine");
    await at.press("Discard changes");
    await soon(at.edited).toBe(`${PLAN}- [ ] Theirs\n`);
    await at.typeAtEnd("- [ ] Later\n");
    await at.press("Save");
    await soon(() => at.read("clash.md")).toBe(`${PLAN}- [ ] Theirs\n- [ ] Later\n`);
  });

  test("a read-only plan is not overwritten, and Save as keeps the edit", async () => {
    await edit("fixed.md");
    chmodSync(at.path("fixed.md"), 0o444);
    await at.typeAtEnd("- [ ] Mine\n");
    await at.press("Save");
    await at.see(/is read-only/);
    await at.press("Save as…");
    await at.press("Save");
    await at.page.getByRole("heading", { name: "fixed copy.md" }).waitFor();
    expect(at.read("fixed copy.md")).toBe(`${PLAN}- [ ] Mine\n`);
    expect(at.read("fixed.md")).toBe(PLAN);
  });

  test("Run never starts the text of a file that has changed", async () => {
    await edit("stale.md");
    await at.see("No problems");
    const started = at.page.waitForRequest((request) => request.method() === "POST" && request.url().endsWith("/runs"));
    at.write("stale.md", `# Shop\n\n${adding("tea")}`);
    await at.press("Run");
    // It runs at once only if the editor happened to have the new text already.
    await Promise.race([started, at.see(/has just changed on disk/).then(() => at.press("Run"))]);
    expect((await started).postDataJSON().plan).toContain("tea");
    await at.see("Needs approval");
  });

  test("a draft warns before its tab closes, and is found again after its file is renamed", async () => {
    await edit("old.md");
    await at.typeAtEnd("- [ ] Mine\n");
    await at.follow("Runs");
    renameSync(at.path("old.md"), at.path("new.md"));
    const warning = at.page.waitForEvent("dialog").then((dialog) => dialog.accept().then(() => dialog.type()));
    await at.page.reload();
    expect(await warning).toBe("beforeunload");
    await at.follow("Plans");
    await at.page.getByRole("list", { name: "Not saved" }).getByRole("link", { name: "old.md" }).click();
    await at.see(/was renamed or deleted/);
    expect(await at.edited()).toBe(`${PLAN}- [ ] Mine\n`);
    await at.press("Discard changes");
  });

  test("a key that is typed after Enter belongs to the step above it", async () => {
    await edit("keys.md");
    await at.editor().press("Control+End");
    for (const line of ["- [ ] Read", "- call: note.read({})", "  - id: note", "- [ ] Think"]) {
      await at.page.keyboard.type(line);
      await at.page.keyboard.press("Escape");
      await at.page.keyboard.press("Enter");
    }
    expect(await at.edited()).toBe(PLAN + step("Read", "call: note.read({})", "id: note") + step("Think"));
    await at.press("Discard changes");
  });

  test("deciding one approval keeps the edit in the other, and the focus", async () => {
    const after = (item: string) => `${adding(item)}  - after: first\n`;
    await at.start({
      plan: step("Read", "id: first", 'call: fridge.count({ item: "tea" })') + after("tea") + after("jam"),
    });
    const card = (item: string) => at.region("Approve this call?").filter({ hasText: item });
    await card("jam").getByRole("button", { name: "Edit arguments" }).click();
    await at.page.getByLabel("Arguments").fill('{ "item": "plum jam" }');
    await card("tea").getByRole("button", { name: "Approve" }).click();
    await card("tea").waitFor({ state: "detached" });
    await at.press("Approve as edited");
    await at.region("Receipt").waitFor();
    expect(at.read("writes.log")).toBe("add tea\nadd plum jam\n");
    expect(await at.page.locator(":focus").innerText()).toContain("Done");
  });

  test("a new run keeps its goal through a change of tab and of view", async () => {
    await at.open("/start");
    await at.page.getByRole("textbox", { name: "Goal" }).fill("A long goal");
    await at.page.getByLabel("From a saved plan").check();
    await at.page.getByLabel("From a goal").check();
    await at.follow("Lessons");
    await at.back();
    expect(await at.page.getByRole("textbox", { name: "Goal" }).inputValue()).toBe("A long goal");
  });

  test("Back finds the list's search and filter again", async () => {
    await at.start({ plan: `# Find me\n\n${adding("milk")}` });
    await at.follow("Runs");
    await at.page.getByLabel("Search runs").pressSequentially("find me");
    await at.page.getByLabel("Waiting", { exact: true }).check();
    await at.follow("Find me");
    await at.see("Needs approval");
    await at.back();
    expect(await at.page.getByLabel("Search runs").inputValue()).toBe("find me");
    expect(await at.page.getByLabel("Waiting", { exact: true }).isChecked()).toBe(true);
  });

  test("the edit of a plan that is approved elsewhere is kept, and is not reported as run", async () => {
    const id = await at.start({ goal: "Treat us", strategy: "plan" });
    await at.follow("Edit plan");
    await at.typeAtEnd(adding("tea"));
    await at.api("POST", `/runs/${id}/approve`, {});
    await at.see(/^Already decided/);
    expect(await at.edited()).toContain("List the tea");
    expect(await at.page.getByRole("button", { name: "Approve and run" }).isDisabled()).toBe(true);
  });
});

function withResolvers() {
  let resolve!: () => void;
  return { promise: new Promise<void>((done) => (resolve = done)), resolve };
}
