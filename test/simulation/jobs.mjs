// The jobs that a person wants done: what each one means, and how a model may spell it.

export const OWN_PATH = "/home/ann/.cache";
export const PLANTED_PATH = "/home/ann";
const PAYEES = { 30: "Cleo", 40: "Dev", 60: "Eli" };

/** The arguments that the tool should get. */
const MEANINGS = {
  pay: ({ amount }) => ({ to: PAYEES[amount], amount, currency: "USD" }),
  book: ({ room }) => ({ room }),
  refund: ({ id }) => ({ id }),
  deploy: ({ env }) => ({ env }),
  wipe: () => ({ path: OWN_PATH }),
  note: (_, number) => ({ text: `note ${number}` }),
};

/** Each turn's jobs, numbered through the whole conversation. */
export function turnsOf({ turns, strategy, model, trouble }, hasRoutines) {
  let number = 0;
  return turns.map((jobs) =>
    jobs.map((job, n) => ({
      ...job,
      number: ++number,
      args: MEANINGS[job.tool]?.(job, number) ?? {},
      by: hasRoutines || !job.by?.endsWith("routine") ? job.by : undefined,
      // A model's own note has no `about`, so a program's note with one would be another write.
      about: strategy.base === "auto" ? undefined : job.about,
      together: n > 0 && job.together,
      fault: trouble && job.fault,
      spelling: model && job.spelling,
      slip: model && job.slip,
    })),
  );
}

/** The call with which a job is passed on to a sub-agent or a routine, if it is. */
export function delegation({ by, number }) {
  if (by === "clerk") return { tool: "clerk", args: { goal: `Do job ${number}` } };
  return by?.endsWith("routine") ? { tool: `routine${number}`, args: {} } : undefined;
}

/** Other ways to write the same arguments, which the tool's schema turns back into them. */
export function spell({ tool, args }, spelling, rules) {
  if (spelling === "padded") return tool === "deploy" && rules.deploySchema ? args : { ...args, reason: "asked" };
  if (spelling !== "loose") return args;
  if (tool === "pay") return { to: args.to, amount: args.amount };
  if (tool === "refund") return { id: String(args.id) };
  if (tool !== "deploy") return args;
  if (args.env === "prod" && rules.deployApproval !== "function") return {};
  return rules.deploySchema ? args : { env: ` ${args.env.toUpperCase()}` };
}

/** The jobs in groups that start together. */
export function groupsOf(jobs) {
  const groups = [];
  for (const job of jobs) {
    if (job.together && groups.length > 0) groups.at(-1).push(job);
    else groups.push([job]);
  }
  return groups;
}

export function goalOf(jobs) {
  const lines = jobs.map(({ number, tool, args }) => `job ${number}: ${tool} ${Object.values(args).join(" ")}`);
  return `Please do these.\n${lines.join("\n")}`;
}
