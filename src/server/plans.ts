// What the plan editor needs: the tools, the checker, and the folder's plans.
import { Hono } from "hono";
import { z } from "zod";
import type { Problem } from "../core/problem.js";
import { clip, showType } from "../core/show.js";
import type { ReadyTool, Toolbox } from "../core/toolbox.js";
import { type CheckOptions, checkParsed } from "../languages/plan/check.js";
import { listInputs } from "../languages/plan/inputs.js";
import { everyStep, parsePlan } from "../languages/plan/steps.js";
import { inLineOrder } from "../languages/program/problems.js";
import { checkRequirements } from "../runtime/audit/audit.js";
import type { RunHistory } from "../views/history.js";
import { viewGraph } from "../views/plan-graph.js";
import type { Reader } from "../views/reader.js";
import { collectResults } from "../views/steps.js";
import { checked, parseBody } from "./faults.js";
import type { Host } from "./host.js";
import { listPlans, openPlan, savePlan } from "./plan-files.js";
import type { CheckView, ToolView } from "./views.js";

const DRAWN = { offset: 0, limit: 200 };

const toCheck = z.strictObject({
  text: z.string(),
  run: z.string().optional(),
  input: z.record(z.string(), z.json()).optional(),
  require: z.array(z.string()).optional(),
});
const toOpen = z.object({ path: z.string() });
const toSave = z.strictObject({ path: z.string(), text: z.string(), version: z.string().default("") });

export function planRoutes({ folder, toolbox }: Host, reader: Reader): Hono {
  return new Hono()
    .get("/tools", async (c) => c.json({ items: (await toolbox()).tools.map(toolView) }))
    .post("/check", async (c) => {
      const { text, run, ...given } = await parseBody(c, toCheck);
      return c.json(
        await check(text, await toolbox(), run === undefined ? given : startingPoint(await reader.read(run))),
      );
    })
    .get("/plans", async (c) => c.json(await listPlans(folder)))
    .get("/plan", async (c) => c.json(await openPlan(folder, checked(toOpen, c.req.query()).path)))
    .put("/plan", async (c) => c.json(await savePlan(folder, await parseBody(c, toSave))));
}

/** A plan under review starts from what its run has done so far. */
function startingPoint(run: RunHistory): CheckOptions {
  const { settings, calls } = run.state;
  // Earlier steps may have met a requirement. Only the run can tell, and it checks the plan again.
  const require = run.steps.size === 0 ? settings.require : [];
  return { input: settings.input, require, facts: [...calls.facts], results: collectResults(run) };
}

async function check(text: string, toolbox: Toolbox, { input, ...options }: CheckOptions): Promise<CheckView> {
  checkRequirements(options.require ?? [], toolbox);
  const plan = parsePlan(text, options.results);
  const needed = [...everyStep(plan.steps)].flatMap(listInputs);
  // The checker's own message names a flag of the CLI.
  const missing = needed
    .filter(({ name }) => input && !Object.hasOwn(input, name))
    .map(({ name, line }): Problem => ({ code: "unknown-name", line, message: `The input "${name}" has no value.` }));
  const report = await checkParsed(plan, toolbox, missing.length > 0 ? options : { ...options, input });
  const problems = inLineOrder([...report.problems, ...missing]);

  const graph = viewGraph(text, DRAWN, toolbox);
  const starts = graph.nodes.map(({ line = 0 }) => line);
  const faulty = new Set(problems.map(({ line }) => starts.findLast((start) => start <= line)));
  // Below the last step that is drawn there may be others, whose problems are not its own.
  if (starts.length === DRAWN.limit) faulty.delete(starts.at(-1));
  for (const node of graph.nodes) if (faulty.has(node.line)) node.state = "failed";
  return { problems, warnings: report.warnings, graph, inputs: [...new Set(needed.map(({ name }) => name))] };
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
