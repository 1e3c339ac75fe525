import { expect, test } from "vitest";
import { agent } from "../../agent.js";
import { call, scripted } from "../../testing.js";
import { react } from "../react/index.js";
import { hybrid } from "./index.js";

const input = { type: "object", properties: { job: { type: "string" } } };

/** A model that makes one call for each job that it is given, and then reports. */
async function work(strategy, jobs) {
  const made = [];
  const model = scripted(({ text }) => {
    if (text.includes("Write an outline")) return `# Work\n${jobs.map((job) => `- [ ] ${job}`).join("\n")}`;
    const task = /Do only this step.*/.exec(text)?.[0] ?? jobs.join();
    const job = jobs.find((one) => task.includes(one) && !made.includes(one));
    return job ? call("work", { job }) : "Done.";
  });
  const tools = [{ name: "work", input, run: ({ job }) => made.push(job) }];
  return { made, calls: (await agent({ model, tools, strategy }).run("Work.")).usage.modelCalls };
}

test.each([1, 2, 3, 6])("an outline of %i steps costs at most two model calls more than react", async (length) => {
  const jobs = Array.from({ length }, (_, n) => `job${n}`);
  const [outlined, plain] = [await work(hybrid(), jobs), await work(react(), jobs)];
  expect(outlined.made).toEqual(jobs);
  expect(outlined.calls).toBeLessThanOrEqual(plain.calls + 2);
});
