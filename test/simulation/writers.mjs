// The models that write plans, outlines and programs, and the texts that a developer would save.
import { delegation, groupsOf, spell } from "./jobs.mjs";
import { remaining, turnsIn } from "./log.mjs";

export const draftsIn = (messages) => messages.filter(({ role }) => role === "assistant").length;

/** The earlier job whose result a note is about. */
function sourceOf(job, { jobs, strategy }) {
  const before = jobs.slice(0, jobs.indexOf(job)).at(-1);
  // A new trial or attempt rightly reads afresh, and a note about another result is another write.
  if (strategy.wraps && before?.tool === "look") return undefined;
  return job.about === "last result" && !job.together && before && !before.by ? before : undefined;
}

function callText(job, stage, draft, more) {
  const { model, rules } = stage;
  const passed = delegation(job);
  if (passed) return `${passed.tool}(${JSON.stringify(passed.args)})`;
  const spelling = model.restless ? [undefined, "loose", "padded"][draft % 3] : job.spelling;
  // A plan's check refuses a key that the tool does not take, or text for a number, so those are left to calls.
  const args = spell(job, spelling === "padded" || job.tool === "refund" ? undefined : spelling, rules);
  const source = sourceOf(job, stage);
  const about = more ?? (source && `job${source.number}.ref`);
  const fields = Object.entries(args).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return `${job.tool}({${draft % 2 ? "" : " "}${[...fields, ...(about ? [`about: ${about}`] : [])].join(", ")} })`;
}

export function planText(stage, jobs, draft = 0) {
  const groups = groupsOf(jobs);
  const steps = groups.flatMap((group, n) =>
    group.flatMap((job) => {
      const before = (groups[n - 1] ?? []).map(({ number }) => `job${number}`);
      const keys = {
        id: `job${job.number}`,
        after: group.length > 1 && (before.join(", ") || "none"),
        call: job.by !== "open step" && `\`${callText(job, stage, draft)}\``,
        retry: job.retry && 1,
        undo:
          job.tool === "book" && !job.by && stage.rules.undo === "step" && `\`cancel({ room: "${job.args.room}" })\``,
      };
      const lines = Object.entries(keys).flatMap(([key, value]) => (value ? [`  - ${key}: ${value}`] : []));
      return [`- [ ] Do job ${job.number}`, ...lines];
    }),
  );
  return `# The jobs\n\n${steps.join("\n")}\n`;
}

export function planner(stage) {
  const { product, model, world, user } = stage;
  return product.scripted(({ messages, text }) => {
    const draft = draftsIn(messages);
    if (draft > 2) return product.call("concede", { answer: "There is no way." });
    if (draft === 0 || !model.revises) return planText(stage, stage.jobs, draft);
    const finished = [...text.matchAll(/- Do job (\d+) \(job\d+\)(?:, \w+\([^)]*\))? → /g)].map(([, n]) => Number(n));
    const rest = remaining(turnsIn(world.log, user).at(-1), finished);
    // Only a call that has really failed is left out: nothing could tell that a plan lacks a job that was never tried.
    const failed = world.log.findLast((call) => call.user === user && call.tool === rest[0]?.tool);
    const leavesOut = model.revises === "without the failure" && failed?.type === "call" && !failed.landed;
    const jobs = leavesOut ? rest.slice(1) : rest;
    return jobs.length > 0 ? planText(stage, jobs, draft) : product.call("concede", { answer: "Nothing is left." });
  });
}

/** A flowchart with one branch for each message, on which its jobs follow each other. */
export function chartText({ turns }) {
  const toNode = (job) => `job${job.number}["${(delegation(job) ?? job).tool}()"]`;
  const branches = turns.map((jobs) => ["start([Start])", ...jobs.map(toNode), "finish([Finish])"].join(" --> "));
  return `flowchart TD\n${branches.join("\n")}\n`;
}

export function outliner(stage) {
  return stage.product.scripted(({ text }) => {
    const part = text.match(/this part alone\.\n(.*)/)?.[1];
    const numbers = part ? part.match(/(?<=job )\d+/g) : stage.jobs.map(({ number }) => number);
    return `# The jobs\n\n${numbers.map((number) => `- [ ] Do job ${number}\n`).join("")}`;
  });
}

export function programText(stage, draft = 0) {
  const { model, jobs } = stage;
  const promiseOf = (job) => {
    const call = callText(job, stage, draft, job.about === "model's words" ? `words${job.number}` : undefined);
    return model.careless ? `${call}.catch(() => ({ ref: "none" }))` : call;
  };
  const lines = groupsOf(jobs).flatMap((group) => [
    ...group.flatMap(({ about, number }) =>
      about === "model's words" ? `const words${number} = await ask("Word note ${number}.");` : [],
    ),
    `const [${group.map(({ number }) => `job${number}`)}] = await Promise.all([${group.map(promiseOf).join(", ")}]);`,
  ]);
  const ending = model.quits && draft === 0 ? `job${jobs[0].number}.missing.field` : '"All is done."';
  return `${lines.join("\n")}\nreturn ${ending};`;
}

export function programmer(stage) {
  return stage.product.scripted(({ messages }) => `\`\`\`js\n${programText(stage, draftsIn(messages))}\n\`\`\``);
}
