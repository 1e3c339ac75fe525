import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { POSTGRES, TEMPORAL, without } from "../../src/adapters/postgres/postgres.fixture.js";
import { adding, end, inBrowser, soon, step } from "./stage.fixture.js";

const noTemporal = without("the app's test on Temporal", POSTGRES, TEMPORAL);

inBrowser("what a user looks for in the app is there", (at) => {
  test.each(["caviar wedding", "wedding ", "lastword"])("a search for %j finds its run", async (search) => {
    const id = await at.start({ goal: `A wedding with caviar. ${"And more. ".repeat(300)} Lastword` });
    await at.start({ goal: "Only caviar" });
    await at.open("/runs");
    await at.see("Only caviar");
    await at.page.getByLabel("Search runs").fill(search);
    await soon(() => at.page.getByText("Only caviar").count()).toBe(0);
    expect(await at.page.locator("tbody").innerText()).toContain(id);
  });

  test("a plan with no checkbox is listed, and a link to a missing plan starts no other", async () => {
    at.write("plain.md", "# Tidy up\n\n1. Look in the fridge\n2. List what is short\n");
    await at.follow("Plans");
    await at.see("Tidy up");
    await at.open("/start?plan=gone.md");
    await at.see(/There is no file "gone.md"/);
    expect(await at.page.getByRole("combobox").inputValue()).toBe("gone.md");
    expect(await at.page.getByRole("button", { name: "Start" }).isDisabled()).toBe(true);
  });

  test("a plan's missing input and unmet requirement are problems in the editor, and the input has a field", async () => {
    at.write("any.md", `# Any\n\n${step("List it", "call: shopping.add({ item: input.item })")}`);
    await at.open("/plans/edit?path=any.md");
    await at.see('The input "item" has no value.');
    await at.page.getByLabel("Input “item”").fill("rice");
    await at.see("No problems");
    await at.page.getByText("Options", { exact: true }).click();
    await at.page.getByLabel("Required tools or facts").fill("mail.send");
    await at.region("Problems").getByText("mail.send").waitFor();
    await at.page.getByLabel("Required tools or facts").fill("");
    await at.press("Run");
    expect(await at.region("Approve this call?").innerText()).toContain('"rice"');
  });

  test("a request that the provider refused can be opened", async () => {
    await at.start({ goal: "Forbidden words" });
    await at.page.locator(".timeline summary").filter({ hasText: "The request was refused" }).click();
    await at.press("The page that the model saw");
    await at.page.getByRole("dialog").getByText("Forbidden words").waitFor();
  });

  test("a run says that it waits for its model, and a reply that is retried shows its words once", async () => {
    await at.start({ goal: "Slowly" });
    await at.see("Waiting for the model");
    at.write("begin", "");
    await at.see("A first try");
    await at.page.reload();
    await at.see("A first try");
    at.write("break", "");
    await soon(() => at.region("Draft").getByRole("paragraph").innerText()).toBe("A second try");
  });

  test("forgetting the last lesson of the second page shows the first", async () => {
    await at.withJournal(async ({ lessons }) => {
      const lesson = { scope: "", rule: null, goal: "Shop", run: null, helped: 0, failed: 0 };
      for (let n = 0; n <= 50; n++) await lessons.put({ ...lesson, id: `l${n}`, text: `Lesson ${n}`, created: n });
    });
    await at.follow("Lessons");
    await at.press("Next");
    await at.see("Lesson 0");
    await at.press("Forget");
    await at.page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
    await at.see("Lesson 50");
  });

  test("after a restart an open run blames the token, and not the server", async () => {
    await at.start({ plan: adding("milk") });
    await at.see("Needs approval");
    await at.page.locator(".node").waitFor();
    await at.serve();
    await at.see("This tab has no valid token");
    await at.enter();
    await at.see("Waiting for you");
  });

  test.skipIf(noTemporal)("with Temporal, a run waits for a worker, which then executes it", async () => {
    const env = { SUREFOOT_TEMPORAL: TEMPORAL, SUREFOOT_TEMPORAL_TASK_QUEUE: randomUUID() };
    await at.serve(env);
    await at.enter();
    await at.see("Waiting for you");
    await at.start({ plan: adding("tea") });
    await at.see("Waiting for a worker");
    const worker = at.spawn(["worker"], env);
    await at.press("Approve");
    expect(await at.region("Receipt").innerText()).toContain("1 write succeeded");
    expect(at.read("writes.log")).toBe("add tea\n");
    await end(worker);
  });
});
