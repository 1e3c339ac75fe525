import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { agent, session, tool } from "../../src/index.js";
import { call, scripted } from "../../src/testing.js";
import { adding, inBrowser, soon, step } from "./stage.fixture.js";

inBrowser("the app acts on runs", (at) => {
  test("a failed plan is retried, and keeps the write that stands", async () => {
    await at.start({ plan: `# Go out\n\n${adding("milk")}${step("Open", "call: door.open({})")}`, yes: true });
    await at.region("Not done").waitFor();
    await at.picture("failed");
    at.write("key", "");
    await at.press("Retry");
    await at.page.locator(".facts").getByText("Done").waitFor();
    await soon(() => at.page.locator('[data-step="done"]').count()).toBe(2);
    await at.see("→ milk is on the list");
    expect(at.read("writes.log")).toBe("add milk\n");
  });

  test("a finished run is saved as a plan, only inside the folder and over no other file", async () => {
    at.write("taken.md", "Mine");
    await at.start({ goal: "Claim the tea", yes: true });
    await at.press("Save as a plan…");
    const refusals = { "taken.md": /exists/, "../out.md": /inside the project's folder/, "tea.js": /a \.md file/ };
    for (const [name, why] of Object.entries(refusals)) {
      await at.page.getByLabel("File name").fill(name);
      await at.press("Save");
      await at.see(why);
    }
    await at.page.getByLabel("File name").fill("tea.md");
    await at.picture("saving");
    await at.press("Save");
    await soon(at.edited).toContain('shopping.add({ item: "tea" })');
    expect(at.read("taken.md")).toBe("Mine");
  });

  test("a plan that does not repeat the run's writes is not saved, and the page says why", async () => {
    await at.start({ goal: "Twice", yes: true });
    await at.press("Save as a plan…");
    await at.press("Save");
    await at.see(/^Nothing was saved.*did not pass its test/);
    expect(existsSync(at.path("routine.md"))).toBe(false);
  });

  test("a session's request is decided with a name, and only the session then runs the call", async () => {
    await at.withJournal(async (journal) => {
      const paid: unknown[] = [];
      const tools = [tool({ name: "pay", approval: true, approver: "supervisor", run: () => paid.push(1) })];
      const till = session({ tools, journal, id: "till", approvals: { requireName: true, expireHours: 1 } });
      await till.call("pay", {}, { id: "1" });
      await at.open("/runs/till");
      await at.press("Approve");
      await at.see(/^Give your name/);
      await at.page.getByLabel("Your name").fill("Sam");
      await at.picture("named");
      await at.press("Approve");
      await at.see("by Sam");
      await soon(() => journal.isOwned("till")).toBe(false);
      expect(paid).toEqual([]);
      expect(await till.call("pay", {}, { id: "1" })).toMatchObject({ status: "ok" });
    });
  });

  test("a session between calls is not shown as one that failed its audit", async () => {
    await at.withJournal(async (journal) => {
      const tools = [tool({ name: "pay", run: () => Promise.reject(new Error("The card has expired.")) })];
      const till = session({ tools, journal, id: "open-till" });
      const badge = () => at.page.locator(".badge").first().innerText();
      async function expectInListAndRun(word: string) {
        for (const path of ["/?search=open-till", "/runs/open-till"]) {
          await at.open(path);
          await soon(badge).toContain(word);
        }
      }
      await till.call("pay", {}, { id: "1" });
      await expectInListAndRun("Not audited");
      await till.audit();
      await expectInListAndRun("Unverified");
    });
  });

  test("with only the journal, a library's run is decided, and its own program goes on", async () => {
    await at.withJournal(async (journal) => {
      const tools = [tool({ name: "pay", approval: true, run: () => "paid" })];
      const payer = agent({ model: scripted([call("pay"), "Paid."]), tools, journal });
      const { id } = await payer.run("Pay the bill");
      at.write("empty.yaml", "mcpServers: {}");
      await at.serve({}, "--config", "empty.yaml");
      await at.enter();
      await at.follow("Pay the bill");
      await at.press("Approve");
      await at.see("by web");
      await at.region("Receipt").waitFor();
      await at.picture("recorded");
      expect(await at.page.getByRole("button", { name: "Resume" }).count()).toBe(0);
      await soon(() => journal.isOwned(id)).toBe(false);
      expect(await payer.resume(id)).toMatchObject({ status: "done", answer: "Paid." });
    });
  });

  test("a config that demands a name gets one for a request that was raised without", async () => {
    at.write("milk.md", `# Buy milk\n\n${adding("milk")}`);
    const { id } = await at.surefoot("run", "--plan", "milk.md");
    await at.serve({ REQUIRE_NAME: "yes" });
    expect(await at.api("POST", `/runs/${id}/approve`, {})).toMatchObject({ error: { code: "usage" } });
    await at.enter();
    await at.follow("Buy milk");
    await at.page.reload();
    await at.page.getByLabel("Your name").fill("Ann");
    await at.press("Approve");
    await at.follow("Timeline");
    await at.see("by Ann");
  });
});
