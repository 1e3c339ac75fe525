// Which steps of one list wait for which. The checker, the runner and the drawing all take their order from here.
import type { FactPattern } from "../../core/facts.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import { type Call, everyStep, type Step } from "./steps.js";
import { type Claim, claimOf, type Known, partOf, toKnown } from "./terms.js";

/** A step, or a junction that stands for all that it waits for, so that n steps can wait for m with n + m links. */
export type Place = { step?: Step; waitsFor: Place[] };

/** The tools that a step may call by itself, leaving out its undo. */
export function toolsOf(step: Step, toolbox: Toolbox): ReadyTool[] {
  const named = [step.call?.tool, step.else?.tool, ...(step.tools ?? [])].flatMap((name) =>
    name === undefined ? [] : (toolbox.find(name) ?? []),
  );
  return step.kind === "open" && !step.tools
    ? [...named, ...toolbox.tools.filter((one) => !one.definition.hidden)]
    : named;
}

/**
 * Whether a step waits for all above it, and all below wait for it. Besides a write, that is a step that sees all
 * results so far, a question, and a step whose facts could be spoiled by, or spoil, a read beside it.
 */
export function standsAlone(step: Step, toolbox: Toolbox): boolean {
  const negates = (facts: readonly FactPattern[] = []) => facts.some(({ negated }) => negated);
  return (
    step.kind === "open" ||
    step.kind === "ask" ||
    negates(step.requires) ||
    toolsOf(step, toolbox).some((tool) => tool.writes || negates(tool.requires) || negates(tool.ensures)) ||
    step.steps.some((nested) => standsAlone(nested, toolbox))
  );
}

/** The places of a list's steps, in the list's order. With no tools to go by, every step stands alone. */
export function schedule(steps: readonly Step[], toolbox?: Toolbox): Place[] {
  const places = new Map(steps.map((step) => [step, { step, waitsFor: [] } as Place]));
  /** For each topic, a place that is reached once every step so far that touched it has finished. */
  const latest = new Map<string, Place>();
  const touch = (topic: string, place: Place) => {
    const earlier = latest.get(topic);
    latest.set(topic, earlier ? { waitsFor: [earlier, place] } : place);
  };

  for (const [step, place] of places) {
    const alone = !toolbox || standsAlone(step, toolbox);
    const { needs, adds } = toolbox && !alone ? listTopics(step, toolbox) : { needs: [], adds: [] };
    const topics = step.after ? [] : alone ? ["any step"] : ["step alone", ...needs];
    const waits = [...[...step.uses].map((used) => places.get(used)), ...topics.map((topic) => latest.get(topic))];
    place.waitsFor = [...new Set(waits)].filter((one) => one !== undefined);
    if (alone && !step.after) latest.clear();
    for (const topic of ["any step", ...(alone ? ["step alone"] : adds)]) touch(topic, place);
  }
  return [...places.values()];
}

/** The topics under which a read finds the reads above it that may give it a fact, and under which it is found. */
function listTopics(outer: Step, toolbox: Toolbox): { needs: string[]; adds: string[] } {
  const needs = new Set<string>();
  const adds = new Set<string>();
  const need = ({ name, key, ground }: Claim) => {
    // A probe may ask after any fact.
    const topics = toolbox.probes.has(name) ? ["any fact"] : ground ? [key, `computed ${name}`] : [`any ${name}`];
    for (const topic of topics) needs.add(topic);
  };
  for (const step of everyStep([outer])) {
    for (const fact of step.requires ?? []) need(claimOf(fact, (symbol) => ({ symbol })));
    for (const call of [step.call, step.else]) {
      const tool = call && toolbox.find(call.tool);
      for (const fact of tool?.requires ?? []) need(claimOf(fact, valuesIn(call as Call)));
      // An expression may ask after any fact, and count the calls before it.
      if (tool?.rules.length) needs.add("any step");
      for (const fact of tool?.ensures ?? []) {
        const { name, key, ground } = claimOf(fact, valuesIn(call as Call));
        for (const topic of ["any fact", `any ${name}`, ground ? key : `computed ${name}`]) adds.add(topic);
      }
    }
  }
  return { needs: [...needs], adds: [...adds] };
}

function valuesIn({ args }: Call): (name: string) => Known {
  const given = toKnown(args.node, () => undefined);
  return (name) => (name === "result" || name === "input" ? { symbol: name } : partOf(given, [name]));
}

/** Every place and junction, each after all that it waits for, and the steps of each circle that prevents this. */
export function sorted(places: readonly Place[]): { order: Place[]; circles: Step[][] } {
  const order: Place[] = [];
  const circles: Step[][] = [];
  /** A place's position on the path, or -1 once it is in order. */
  const seen = new Map<Place, number>();
  const circled = new Set<Place>();
  for (const start of places) {
    if (seen.has(start)) continue;
    seen.set(start, 0);
    const path = [{ place: start, next: 0 }];
    for (let top = path[0]; top; top = path.at(-1)) {
      const awaited = top.place.waitsFor[top.next++];
      const at = awaited && seen.get(awaited);
      if (!awaited) {
        seen.set(top.place, -1);
        order.push(top.place);
        path.pop();
      } else if (at === undefined) {
        seen.set(awaited, path.length);
        path.push({ place: awaited, next: 0 });
      } else if (at >= 0 && !circled.has(awaited) && !circled.has(top.place)) {
        const circle = path.slice(at).map(({ place }) => place);
        for (const place of circle) circled.add(place);
        circles.push(circle.flatMap(({ step }) => step ?? []));
      }
    }
  }
  return { order, circles };
}

/** Tells whether the step at one index of a list has always finished before that at another starts. */
export function precedence(steps: readonly Step[], toolbox: Toolbox): (a: number, b: number) => boolean {
  // The default order already keeps apart any two steps whose order a fact depends on.
  if (!steps.some(({ after }) => after)) return (a, b) => a < b;
  const places = schedule(steps, toolbox);
  const indexOf = new Map(places.map((place, n) => [place, n]));
  const finished = new Map<Place, Uint32Array>();
  for (const place of sorted(places).order) {
    const bits = new Uint32Array(Math.ceil(places.length / 32));
    for (const awaited of place.waitsFor) {
      const theirs = finished.get(awaited) ?? [];
      for (let word = 0; word < theirs.length; word++) bits[word] = (bits[word] ?? 0) | (theirs[word] ?? 0);
    }
    const n = indexOf.get(place);
    if (n !== undefined) bits[n >> 5] = (bits[n >> 5] ?? 0) | (1 << n);
    finished.set(place, bits);
  }
  const rows = places.map((place) => finished.get(place));
  return (a, b) => a !== b && ((rows[b]?.[a >> 5] ?? 0) & (1 << a)) !== 0;
}
