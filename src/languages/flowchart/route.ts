// Which way a run went through a workflow. Only calls are recorded, so where several ways fit them, none is chosen.
import type { Json, JsonObject } from "../../core/json.js";
import type { Exit, Workflow, WorkflowNode } from "./check.js";
import { Walk } from "./walk.js";

/** Only a call that succeeded has a `result`, and moves the walk. */
export type Move = { tool: string; result?: Json };

type Part = WorkflowNode | Exit;

export type Route = {
  /** What every way that fits the calls passes, in order. */
  certain: Part[];
  /** What some way passes. */
  possible: Set<Part>;
  /** For each move, the nodes that it can have been made at. A call that was out of turn has none. */
  places: WorkflowNode[][];
};

/** A node or an edge of the chart, at one time between two calls. */
type Visit = { part?: Part; before: Visit[] };

/** `hasEnded` says that the run went on from its last call to an end. */
export function traceRoute(workflow: Workflow, input: JsonObject, moves: readonly Move[], hasEnded: boolean): Route {
  const walk = new Walk(workflow, input);
  const origin: Visit = { before: [] };
  let here: Visit[] = [];
  let ahead = unroll(workflow, walk.open, here, origin);
  const tried = moves.map(({ tool, result }) => {
    const visits = ahead.calls.filter(({ part }) => (part as WorkflowNode).tool === tool);
    const from = here;
    if (result !== undefined && visits.length > 0) {
      walk.advance(tool, result);
      here = visits;
      ahead = unroll(workflow, walk.open, here);
    }
    return { visits, from, hasMoved: from !== here };
  });

  const last = tried.findLast(({ visits }) => visits.length > 0)?.visits ?? [];
  const finish: Visit = { before: hasEnded && ahead.ends.length > 0 ? ahead.ends : last };
  const fitting = findAncestors([finish]);
  const places = tried.map(({ visits, from, hasMoved }) => {
    // Later calls can rule out some of the nodes that the run may have stood on at the time.
    const stood = new Set(from.filter((visit) => fitting.has(visit)));
    const follows = (visit: Visit) => [...findAncestors([visit], new Set(from))].some((one) => stood.has(one));
    const fits = (visit: Visit) => (hasMoved ? fitting.has(visit) : stood.size === from.length || follows(visit));
    return visits.filter(fits).map(({ part }) => part as WorkflowNode);
  });
  const parts = (visits: Iterable<Visit>) => [...visits].flatMap(({ part }) => part ?? []);
  return { certain: parts(findBottlenecks(finish, origin)), possible: new Set(parts(fitting)), places };
}

/** The visits that lie ahead of those `here`, along the `open` edges, as far as the next calls and the ends. */
function unroll({ nodes, starts }: Workflow, open: readonly Exit[], here: Visit[], origin?: Visit) {
  const sources = new Map(here.map((visit) => [visit.part, visit]));
  const reached = new Map<WorkflowNode, Visit>();
  const enter = (id: string, before: Visit) => {
    const node = nodes.get(id) as WorkflowNode;
    if (!reached.get(node)?.before.push(before)) reached.set(node, { part: node, before: [before] });
  };
  if (origin) for (const id of starts) enter(id, origin);
  for (const exit of open) {
    const from = nodes.get(exit.from) as WorkflowNode;
    enter(exit.to, { part: exit, before: [(sources.get(from) ?? reached.get(from)) as Visit] });
  }
  const isCall = ({ part }: Visit) => (part as WorkflowNode).tool !== undefined;
  const passed = [...here, ...[...reached.values()].filter((visit) => !isCall(visit))];
  return {
    calls: [...reached.values()].filter(isCall),
    ends: passed.filter(({ part }) => (part as WorkflowNode).exits.length === 0),
  };
}

/** These visits and all that lead to them, going no further back than `limits`. */
function findAncestors(visits: Visit[], limits?: Set<Visit>): Set<Visit> {
  const found = new Set(visits);
  for (const visit of found) for (const before of limits?.has(visit) ? [] : visit.before) found.add(before);
  return found;
}

/** The visits that every way from `origin` to `finish` passes: those of one way that no other way goes around. */
function findBottlenecks(finish: Visit, origin: Visit): Visit[] {
  // The first visit before another is the one from which it was found, so this way has no loop.
  const way = [finish];
  for (const { before } of way) if (before[0]) way.push(before[0]);
  if (way.at(-1) !== origin) return [];
  const places = new Map(way.map((visit, place) => [visit, place]));
  const seen = new Set(way);
  let furthest = 0;
  const bottlenecks = way.filter((visit, place) => {
    const isBottleneck = furthest === place;
    const detours = [visit];
    for (const detour of detours) {
      for (const before of detour.before) {
        furthest = Math.max(furthest, places.get(before) ?? 0);
        if (!seen.has(before)) detours.push(before);
        seen.add(before);
      }
    }
    return isBottleneck;
  });
  return bottlenecks.reverse();
}
