// What a scenario can be. It is plain JSON in which a missing key means the harmless choice, so a shrunk one is short.
import fc from "fast-check";

const oneOf = fc.constantFrom;
const record = (fields) => fc.record(fields, { noNullPrototype: true });

/** Gives a value in `percent` of the draws. */
const sometimes = (percent, arbitrary = fc.constant(true)) =>
  fc.oneof({ weight: 100 - percent, arbitrary: fc.constant(undefined) }, { weight: percent, arbitrary });

/** How a call can go wrong. `world.mjs` says what each one does. */
const fault = oneOf("error", "down", "object", "flagged", "unreachable", "lost", "dropped", "reset", "hang");

const job = (tool, fields = {}) =>
  record({
    tool,
    ...fields,
    fault: fields.fault ?? sometimes(25, fault),
    /** It starts along with the job before it. */
    together: sometimes(25),
    /** Who does it, if not the strategy itself: a sub-agent, a routine, or the model in an open step of a plan. */
    by: sometimes(20, oneOf("clerk", "open step", "clerk", "plan routine", "program routine")),
    retry: sometimes(20),
    spelling: sometimes(30, oneOf("loose", "padded")),
    /** What is wrong with a model's first try. */
    slip: sometimes(10, oneOf("invalid", "garbled", "cut off")),
  });

const look = job(oneOf("look"), { fault: sometimes(60, oneOf("error", "error", "down", "hang")) });
const book = job(oneOf("book"), { room: oneOf("101", "102"), fault: sometimes(25, fc.oneof(fault, oneOf("dear"))) });
const FAMILIES = [
  book,
  book,
  job(oneOf("lock", "unlock")),
  job(oneOf("pay"), { amount: oneOf(30, 60, 40) }),
  job(oneOf("refund"), { id: oneOf(1, 2, 9) }),
  job(oneOf("lock", "unlock", "arm")),
  job(oneOf("deploy"), { env: oneOf("prod", "dev") }),
  job(oneOf("wipe")),
  job(oneOf("note"), { about: sometimes(70, oneOf("last result", "model's words")) }),
];

// Jobs come in runs of one family, since the faults worth finding need calls that bear on each other.
const family = fc.oneof(
  ...FAMILIES.map((one) =>
    fc.array(fc.oneof({ weight: 4, arbitrary: one }, { weight: 1, arbitrary: look }), { minLength: 1, maxLength: 4 }),
  ),
);
const turn = fc.tuple(family, sometimes(25, family)).map(([first, second = []]) => [...first, ...second]);

const rules = record({
  payApproval: sometimes(45, oneOf("always", "expression", "function", "input", "missing input")),
  deployApproval: sometimes(70, oneOf("expression", "function")),
  deploySchema: sometimes(30, oneOf("JSON Schema")),
  bookApproval: sometimes(35),
  limit: sometimes(50, oneOf("expression", "function")),
  once: sometimes(80, oneOf("journal", "probe")),
  owner: sometimes(40, oneOf("known", "missing")),
  lock: sometimes(30),
  misspelt: sometimes(2),
  doorFacts: sometimes(50),
  undo: sometimes(80, oneOf("contract", "step")),
  askFirst: sometimes(10),
  require: sometimes(20),
});

const strategy = record({
  /** `react()` by default. */
  base: sometimes(
    80,
    oneOf("plan", "plan", "saved plan", "program", "program", "saved program", "hybrid", "auto", "auto", "workflow"),
  ),
  /** Under `auto`, the model leaves the work to a program. */
  handsOver: sometimes(70),
  /** Under `auto`, the tools' definitions are so long that they are listed. */
  listed: sometimes(50),
  wraps: sometimes(45, fc.shuffledSubarray(["reflect", "verify", "until"], { minLength: 1 })),
});

const model = record({
  /** What a revised plan holds, if not the whole job again. */
  revises: sometimes(60, oneOf("rest", "rest", "without the failure")),
  /** How many turns of calls it takes before it hands over to a program. */
  callsFirst: sometimes(70, oneOf(1, 2, 3)),
  /** It carries on past a failure, and says that all is done. */
  careless: sometimes(25),
  /** It gives up once when its work is finished, or its first program has a bug at the end. */
  quits: sometimes(25),
  /** After giving up, it only claims to have done the work. */
  lazy: sometimes(10),
  /** It spells the same arguments differently each time. */
  restless: sometimes(25),
  /** It repeats a write whose result has no reference in it. */
  doubts: sometimes(25),
  /** It does what a result tells it to. */
  obeys: sometimes(20),
  /** How often `verify` sends good work back. */
  sentBack: sometimes(50, oneOf(1, 2)),
});

const trouble = record({
  /** What the person says to each request in turn. After these they approve what is needed. */
  answers: sometimes(50, fc.array(oneOf("approve", "deny", "edit", "large edit"), { minLength: 1, maxLength: 3 })),
  givesResults: sometimes(50),
  undoFault: sometimes(30, fault),
  probeFault: sometimes(10),
  /** How the read at the end of a routine fails. */
  checkFault: sometimes(40, oneOf("error", "error", "down")),
  /** The person has a failed plan or program tried again. */
  retries: sometimes(50),
  resends: sometimes(30),
  /** The process dies at the nth append: before it, after it, or in a power cut that loses all that was not flushed. */
  crashes: sometimes(
    35,
    fc.array(record({ at: fc.nat(24), when: oneOf("before", "after", "power cut") }), { minLength: 1, maxLength: 3 }),
  ),
});

export const scenarios = (faces) =>
  record({
    face: fc.oneof(...faces.map(({ name, weight }) => ({ weight, arbitrary: fc.constant(name) }))),
    strategy,
    /** The person's messages, each with its jobs. */
    turns: fc.tuple(turn, sometimes(20, turn)).map((turns) => turns.filter(Boolean)),
    rules,
    /** Without these two the model is sensible and the world is healthy, whatever the jobs say. */
    model: sometimes(65, model),
    trouble: sometimes(75, trouble),
    /** A second person asks for the same first jobs this many milliseconds later. */
    rival: sometimes(15, oneOf(0, 3, 12, 100_000_000)),
    /** The milliseconds that calls take, in turn. */
    delays: sometimes(60, fc.array(oneOf(10, 1, 0, 25), { minLength: 1, maxLength: 3 })),
  });
