// What can be read of runs.
import { type Context, Hono } from "hono";
import { z } from "zod";
import { SurefootError } from "../core/errors.js";
import { contextAt } from "../runtime/context/context-at.js";
import { contextBefore } from "../views/model-call.js";
import { paginate } from "../views/paging.js";
import { viewGraph } from "../views/plan-graph.js";
import type { Reader } from "../views/reader.js";
import { RunList } from "../views/run-list.js";
import { planText, viewChecklist } from "../views/steps.js";
import { viewRun } from "../views/summary.js";
import { listLines, viewTimeline } from "../views/timeline.js";
import { viewTrials } from "../views/trials.js";
import { viewWorkflow } from "../views/workflow.js";
import { checked } from "./faults.js";
import type { Host } from "./host.js";
import type { Jobs } from "./jobs.js";
import { count, paging } from "./paging.js";
import { streamRun } from "./stream.js";

const listQuery = paging.extend({
  search: z.string().max(1000).optional(),
  status: z.enum(["done", "incomplete", "paused"]).optional(),
});
const timelineQuery = paging.extend({
  only: z.enum(["calls", "writes", "problems"]).optional(),
  scope: z.string().optional(),
  program: z.string().optional(),
});
const keyQuery = paging.extend({ key: z.string() });
const entriesQuery = z.object({ key: z.string().optional(), row: count.optional() });

export function runViews({ journal, toolbox, recorderFor }: Host, reader: Reader, jobs: Jobs): Hono {
  const read = (c: Context) => reader.read(c.req.param("id") as string);
  const list = new RunList(journal);
  return new Hono()
    .get("/", async (c) => c.json(await list.page(checked(listQuery, c.req.query()))))
    .get("/:id", async (c) => {
      const run = await read(c);
      const elsewhere = !run.running && (await recorderFor(run.id)) !== undefined;
      return c.json(viewRun(run, { ...jobs.status(run.id), elsewhere }));
    })
    .get("/:id/events", async (c) => {
      const after = checked(count, c.req.header("Last-Event-ID") ?? c.req.query("after") ?? 0);
      const { id, events } = await read(c);
      return streamRun(c, journal, jobs, id, Math.min(after, events.length));
    })
    .get("/:id/plan", async (c) => {
      const query = checked(keyQuery, c.req.query());
      return c.json(viewChecklist(await read(c), query.key, query));
    })
    .get("/:id/graph", async (c) => {
      const query = checked(keyQuery, c.req.query());
      const [reading, tools] = [await read(c), await toolbox()];
      // A run of another config has writes that these tools would take for reads, and draw side by side.
      const known = reading.state.calls.writes.every(({ tool }) => tools.find(tool)?.writes);
      return c.json(viewGraph(planText(reading, query.key), query, known ? tools : undefined));
    })
    .get("/:id/timeline", async (c) => c.json(viewTimeline(await read(c), checked(timelineQuery, c.req.query()))))
    .get("/:id/entries", async (c) => {
      const { key, row } = checked(entriesQuery, c.req.query());
      const reading = await read(c);
      if (key !== undefined) return c.json({ items: reading.events.filter((one) => "key" in one && one.key === key) });
      const line = listLines(reading).find(({ id }) => id === row);
      if (!line) throw new SurefootError("not-found", 'Give a "key", or the "row" of a line of the timeline.');
      return c.json({ items: [...new Set([line.event, line.result ?? line.event])] });
    })
    .get("/:id/page", async (c) => {
      const { key, row } = checked(entriesQuery, c.req.query());
      const run = await read(c);
      const page = key === undefined ? contextBefore(run, row) : contextAt(run.id, run.events, key);
      if (!page) throw new SurefootError("not-found", `The run "${run.id}" has no model call "${key ?? row}".`);
      return c.json(page);
    })
    .get("/:id/workflow", async (c) => c.json(await viewWorkflow(await read(c), c.req.query("key"))))
    .get("/:id/trials", async (c) => c.json({ items: viewTrials(await read(c)) }))
    .get("/:id/scores", async (c) => {
      const scores = (await read(c)).events.filter(({ type }) => type === "scores");
      return c.json(paginate(scores, checked(paging, c.req.query())));
    });
}
