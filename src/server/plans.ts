// What the plan editor needs: the tools, the checker, and the folder's plans.
import { Hono } from "hono";
import { z } from "zod";
import { clip, showType } from "../core/show.js";
import type { ReadyTool } from "../core/toolbox.js";
import { checkPlan } from "../languages/plan/check.js";
import { viewGraph } from "../views/plan-graph.js";
import { collectResults } from "../views/steps.js";
import { checked, parseBody } from "./faults.js";
import type { Host } from "./host.js";
import { listPlans, openPlan, savePlan } from "./plan-files.js";
import type { Reader } from "./reader.js";
import type { CheckView, ToolView } from "./views.js";

const DRAWN = { offset: 0, limit: 200 };

const toCheck = z.strictObject({ text: z.string(), run: z.string().optional() });
const toOpen = z.object({ path: z.string() });
const toSave = z.strictObject({ path: z.string(), text: z.string(), version: z.string().default("") });

export function planRoutes({ folder, toolbox }: Host, reader: Reader): Hono {
  return new Hono()
    .get("/tools", async (c) => c.json({ items: (await toolbox()).tools.map(toolView) }))
    .post("/check", async (c) => {
      const { text, run } = await parseBody(c, toCheck);
      const tools = await toolbox();
      // A plan under review starts from what its run has done so far.
      const reading = run === undefined ? undefined : await reader.read(run);
      const given = reading && {
        input: reading.state.settings.input,
        facts: [...reading.state.calls.facts],
        results: collectResults(reading),
      };
      const report = await checkPlan(text, tools, given);
      const graph = viewGraph(text, DRAWN, tools);
      const starts = graph.nodes.map(({ line = 0 }) => line);
      const faulty = new Set(report.problems.map(({ line }) => starts.findLast((start) => start <= line)));
      // Below the last step that is drawn there may be others, whose problems are not its own.
      if (starts.length === DRAWN.limit) faulty.delete(starts.at(-1));
      for (const node of graph.nodes) if (faulty.has(node.line)) node.state = "failed";
      return c.json({ ...report, graph } satisfies CheckView);
    })
    .get("/plans", async (c) => c.json({ items: await listPlans(folder) }))
    .get("/plan", async (c) => c.json(await openPlan(folder, checked(toOpen, c.req.query()).path)))
    .put("/plan", async (c) => c.json(await savePlan(folder, await parseBody(c, toSave))));
}

function toolView({ scriptName, writes, schema: { json }, definition }: ReadyTool): ToolView {
  return {
    name: scriptName,
    description: clip(definition.description ?? "", 300),
    writes,
    input: clip(showType(json), 600),
    required: Array.isArray(json.required) ? json.required.map(String) : [],
  };
}
