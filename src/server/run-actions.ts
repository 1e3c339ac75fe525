// What can be done to runs. Each request is answered once it is in the journal, and the run goes on behind it.
import { type Context, Hono } from "hono";
import { z } from "zod";
import { SurefootError } from "../core/errors.js";
import type { Outcome } from "../core/outcome.js";
import { prepareRun, STRATEGY_NAMES } from "../project/recipe.js";
import { newId } from "../runtime/execution/runner.js";
import { parseBody } from "./faults.js";
import type { Host } from "./host.js";
import type { JobOptions, Jobs } from "./jobs.js";

const text = z.string().optional();
const object = z.record(z.string(), z.json()).optional();
const by = z.string().max(200).default("web");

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
  settle: z.strictObject({ request: z.string(), verdict: z.enum(["happened", "not-happened"]), by }),
  reply: z.strictObject({ request: text, text: z.string(), by }),
};

export function runActions({ runner, recipe: shared, stopped }: Host, jobs: Jobs): Hono {
  async function startJob(c: Context, id: string, move: (options: JobOptions) => Promise<Outcome>) {
    await jobs.start(id, (options) => move(options).then(stopped));
    return c.json({ id }, 202);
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
      return startJob(c, id, (options) => runner.approve(id, request, { ...options, ...given }));
    })
    .post("/:id/deny", async (c) => {
      const [id, { request, ...given }] = [c.req.param("id"), await parseBody(c, BODIES.deny)];
      return startJob(c, id, (options) => runner.deny(id, request, { ...options, ...given }));
    })
    .post("/:id/settle", async (c) => {
      const [id, { request, verdict, by }] = [c.req.param("id"), await parseBody(c, BODIES.settle)];
      return startJob(c, id, (options) => runner.settle(id, request, verdict, { ...options, by }));
    })
    .post("/:id/reply", async (c) => {
      const [id, { request, text, by }] = [c.req.param("id"), await parseBody(c, BODIES.reply)];
      // An answer from a stale tab must not pass for the answer to a later question, or for a new goal.
      const next = request && (await runner.show(id)).pending.find(({ kind }) => kind === "question");
      if (request && (!next || next.id !== request)) {
        throw new SurefootError("usage", `Request ${request} is not the question that the run waits for now.`);
      }
      return startJob(c, id, (options) => runner.reply(id, text, { ...options, by }));
    })
    .post("/:id/resume", (c) => startJob(c, c.req.param("id"), (options) => runner.resume(c.req.param("id"), options)))
    .post("/:id/cancel", async (c) => c.json({ id: (await runner.cancel(c.req.param("id"))).id }));
}
