// What can be done to runs. Each request is answered once it is in the journal, and the run goes on behind it.
import { type Context, Hono } from "hono";
import { z } from "zod";
import { SurefootError } from "../core/errors.js";
import type { Outcome } from "../core/outcome.js";
import { prepareRun, STRATEGY_NAMES } from "../project/recipe.js";
import { newId } from "../runtime/execution/runner.js";
import { listUnraised, viewPending } from "../views/pending.js";
import type { Reader } from "../views/reader.js";
import { parseBody, Refusal } from "./faults.js";
import type { Host } from "./host.js";
import type { JobOptions, Jobs } from "./jobs.js";
import { placeNewPlan } from "./plan-files.js";

const text = z.string().optional();
const object = z.record(z.string(), z.json()).optional();
const by = z.string().trim().max(200).optional();

const BODIES = {
  // There is no `until`: a request cannot name a command to run.
  start: z.strictObject({
    goal: text,
    plan: text,
    strategy: z.literal([...STRATEGY_NAMES, ""]).optional(),
    input: object,
    require: z.array(z.string()).optional(),
    verify: z.boolean().optional(),
    repair: z.boolean().optional(),
    reflect: z.int().min(1).max(1000).optional(),
    yes: z.boolean().optional(),
  }),
  approve: z.strictObject({ request: text, args: object, text, by }),
  deny: z.strictObject({ request: text, reason: text, by }),
  settle: z.strictObject({
    request: z.string(),
    verdict: z.enum(["happened", "not-happened"]),
    result: z.json().optional(),
    by,
  }),
  reply: z.strictObject({ request: text, text: z.string(), by }),
  save: z.strictObject({ path: z.string() }),
};

export function runActions(host: Host, reader: Reader, jobs: Jobs): Hono {
  const { runner, recipe: shared, stopped } = host;

  async function startJob(c: Context, id: string, move: (options: JobOptions) => Promise<Outcome>) {
    await jobs.start(id, (options) => move(options).then(stopped));
    return c.json({ id }, 202);
  }

  /** The runner that takes a decision on this run, and the name that goes in the journal. */
  async function resolveDecider(id: string, request: string | undefined, name: string | undefined) {
    const asked = viewPending(await reader.read(id)).filter((one) => request === undefined || one.id === request);
    const needsName = asked.some(({ kind, requireName }) => requireName || (host.requireName && kind !== "question"));
    if (needsName && !name) throw new SurefootError("usage", "Give your name: this decision must say who made it.");
    return { decider: (await host.recorderFor(id)) ?? runner, by: name || "web" };
  }

  return new Hono()
    .post("/", async (c) => {
      const { goal, input, require, yes, strategy, ...own } = await parseBody(c, BODIES.start);
      if (strategy && own.plan !== undefined) throw new SurefootError("usage", "Give either a plan or a strategy.");
      const [id, recipe] = [newId(), { ...shared, ...own, strategy: strategy || undefined }];
      const run = await prepareRun(recipe, { goal, id, input, require, yes });
      return startJob(c, id, (options) => runner.run(run.goal, { ...options, ...run.options }));
    })
    .post("/:id/approve", async (c) => {
      const [id, { request, ...given }] = [c.req.param("id"), await parseBody(c, BODIES.approve)];
      const { decider, by } = await resolveDecider(id, request, given.by);
      return startJob(c, id, (options) => decider.approve(id, request, { ...options, ...given, by }));
    })
    .post("/:id/deny", async (c) => {
      const [id, { request, ...given }] = [c.req.param("id"), await parseBody(c, BODIES.deny)];
      const { decider, by } = await resolveDecider(id, request, given.by);
      return startJob(c, id, (options) => decider.deny(id, request, { ...options, ...given, by }));
    })
    .post("/:id/settle", async (c) => {
      const [id, { request, verdict, ...given }] = [c.req.param("id"), await parseBody(c, BODIES.settle)];
      if (given.result !== undefined && verdict !== "happened") {
        throw new SurefootError("usage", "Only a write that happened has a result.");
      }
      const { decider, by } = await resolveDecider(id, request, given.by);
      return startJob(c, id, async (options) => {
        const isUnraised = listUnraised(await reader.read(id)).some(({ key }) => key === request);
        const resumed = isUnraised && (await decider.resume(id, options));
        const raised = (await reader.read(id)).state.requests.get(request);
        // A write that is safe to repeat has simply run again.
        if (resumed && !raised) return resumed;
        return decider.settle(id, raised?.id ?? request, verdict, { ...options, ...given, by });
      });
    })
    .post("/:id/reply", async (c) => {
      const [id, { request, text, by = "web" }] = [c.req.param("id"), await parseBody(c, BODIES.reply)];
      // An answer from a stale tab must not pass for the answer to a later question, or for a new goal.
      const next = request && (await runner.show(id)).pending.find(({ kind }) => kind === "question");
      if (request && (!next || next.id !== request)) {
        throw new SurefootError("usage", `Request ${request} is not the question that the run waits for now.`);
      }
      const decider = (await host.recorderFor(id)) ?? runner;
      return startJob(c, id, (options) => decider.reply(id, text, { ...options, by }));
    })
    .post("/:id/save", async (c) => {
      const { path } = await parseBody(c, BODIES.save);
      const saved = await host.saveRun(c.req.param("id"), await placeNewPlan(host.folder, path));
      if ("why" in saved) throw new Refusal(422, "not-saved", `Nothing was saved. ${saved.why}`);
      return c.json({ path });
    })
    .post("/:id/retry", (c) => startJob(c, c.req.param("id"), (options) => runner.retry(c.req.param("id"), options)))
    .post("/:id/resume", (c) => startJob(c, c.req.param("id"), (options) => runner.resume(c.req.param("id"), options)))
    .post("/:id/cancel", async (c) => c.json({ id: (await runner.cancel(c.req.param("id"))).id }));
}
