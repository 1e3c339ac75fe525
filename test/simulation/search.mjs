// Draws scenarios from seeds, has each one judged, and shrinks those that fail.
import fc from "fast-check";
import { FACES } from "./faces/index.mjs";
import { judge } from "./judge.mjs";
import { isWrite } from "./log.mjs";
import { play } from "./play.mjs";
import { scenarios } from "./scenario.mjs";
import { shapeOf, shrink } from "./shrink.mjs";

const MAX_SEEDS = 20;

/**
 * Plays the scenarios of `count` seeds from `seed` on. For each kind of objection it shrinks the first `examples`.
 * `base` gives them all one strategy.
 * It ends early once `isEnough` says so of the report. `onExample` hears of each example as it is found.
 */
export async function search(product, { seed: first, count, examples, base, isEnough, onExample }) {
  const arbitrary = scenarios(FACES.filter(({ isIn }) => isIn?.(product) ?? true));
  const report = { scenarios: 0, failed: 0, seen: {}, objections: {} };
  for (let seed = first; seed < first + count && !isEnough?.(report); seed++) {
    report.scenarios += 1;
    // A bias towards small values would make every first draw, and so every scenario here, a small one.
    const [scenario] = fc.sample(arbitrary, { seed, numRuns: 1, unbiased: true });
    if (base) scenario.strategy.base = base;
    const log = await play(product, scenario);
    for (const name of featuresOf(scenario, log)) report.seen[name] = (report.seen[name] ?? 0) + 1;
    const kinds = new Set(judge(scenario, log).map(({ kind }) => kind));
    if (kinds.size > 0) report.failed += 1;
    for (const kind of kinds) {
      report.objections[kind] ??= { count: 0, seeds: [], examples: [] };
      const found = report.objections[kind];
      if (found.seeds.length < MAX_SEEDS) found.seeds.push(seed);
      if (found.count++ >= examples) continue;
      const objectionTo = async (one) => judge(one, await play(product, one)).find((each) => each.kind === kind);
      const small = await shrink(scenario, objectionTo);
      if (found.examples.some((other) => shapeOf(other.scenario) === shapeOf(small))) continue;
      found.examples.push({ seed, about: (await objectionTo(small)).about, scenario: small });
      onExample?.(kind, found.examples.at(-1));
    }
  }
  return report;
}

/** What really happened, so that a report shows whether the scenarios reach what they are meant to. */
function featuresOf({ face }, log) {
  return [
    `face: ${face}`,
    ...log.flatMap((entry) => {
      if (entry.type === "outcome") return `outcome: ${entry.outcome.status}`;
      if (entry.type === "decision") return `decision: ${entry.edited ? "edited" : entry.verdict}`;
      if (entry.type === "crash") return "crashes";
      if (entry.type === "retry") return "retries";
      if (entry.tool === "check") return "routines";
      if (entry.type === "said") return entry.user === "bob" ? "second runs" : [];
      return isWrite(entry) ? (entry.tool === "cancel" ? "undos" : "writes") : [];
    }),
  ];
}
