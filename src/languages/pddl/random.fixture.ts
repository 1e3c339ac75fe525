// Small random ADL problems, and a brute-force reading of them that shares no code with the product.
import fc from "fast-check";

const OBJECTS = { a: ["t"], b: ["t", "u"], c: [] };
const ARITY = { p: 0, q: 0, r: 1, s: 1, link: 2, low: 1, path: 1, high: 0 };
const BASIC = ["p", "q", "r", "s", "link"];
const STRATA = [["low"], ["path"], ["high"]];
const membersOf = (type) => Object.keys(OBJECTS).filter((name) => type === "object" || OBJECTS[name].includes(type));

/** Builds a problem from a source of random numbers. Formulas are nested arrays, as in the text. */
function build(below: (count: number) => number) {
  const pick = (items) => items[below(items.length)];
  const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, (_, n) => make(n));
  const term = (scope) => pick([...scope, ...scope, ...Object.keys(OBJECTS)]);
  const atom = (names, scope) => {
    const name = pick(names);
    return [name, ...Array.from({ length: ARITY[name] }, () => term(scope))];
  };
  // Few names, so that inner variables often hide outer ones.
  const variable = () => [pick(["?x", "?y"]), "-", pick(["object", "t", "t", "u", "none"])];
  function formula(names, scope, depth) {
    const inner = (more = []) => formula(names, [...scope, ...more], depth - 1);
    const kind = pick(
      depth > 0
        ? ["atom", "not", "and", "or", "imply", "exists", "forall"]
        : ["atom", "atom", "atom", "lack", "lack", "="],
    );
    if (kind === "atom") return atom(names, scope);
    if (kind === "lack") return ["not", atom(names, scope)];
    if (kind === "=") return ["=", term(scope), term(scope)];
    if (kind === "not") return [kind, inner()];
    if (kind !== "exists" && kind !== "forall") return [kind, inner(), inner()];
    const bound = variable();
    return [kind, bound, inner([bound[0]])];
  }
  const all = Object.keys(ARITY);
  const changing = pick([BASIC.slice(0, 4), BASIC.slice(0, 4), ["p", "r", "link"]]);
  function effect(scope, depth) {
    const kind = pick(depth > 0 ? ["add", "add", "delete", "when", "forall"] : ["add", "delete"]);
    if (kind === "when") return [kind, formula(all, scope, below(2)), effect(scope, depth - 1)];
    if (kind !== "forall") return kind === "add" ? atom(changing, scope) : ["not", atom(changing, scope)];
    const bound = variable();
    return [kind, bound, effect([...scope, bound[0]], depth - 1)];
  }
  const rules = [
    ...some(1, 2, () => ({ head: ["low", "?x"], type: pick(["object", "t"]), body: formula(BASIC, ["?x"], 1) })),
    { head: ["path", "?x"], type: "object", body: formula([...BASIC, "low"], ["?x"], 0) },
    {
      head: ["path", "?x"],
      type: "object",
      body: ["exists", ["?y", "-", "object"], ["and", ["path", "?y"], ["link", "?y", "?x"]]],
    },
    { head: ["high"], body: formula([...BASIC, "low", "path", "path"], [], 2) },
  ];
  const actions = some(3, 6, (n) => {
    const parameters = some(0, 2, (at) => [["?x", "?y"][at], "-", pick(["object", "object", "t"])]);
    const scope = parameters.map(([name]) => name);
    const precondition = ["and", ...some(1, 2, () => formula(all, scope, below(3)))];
    return {
      name: `act${n}`,
      parameters,
      precondition,
      effect: ["and", ...some(1, 4, () => effect(scope, 2))],
      cost: below(4),
    };
  });
  const goal = ["and", ...some(1, 3, () => formula([...all, ...changing], [], below(2)))];
  return { rules, actions, init: some(0, 6, () => atom(BASIC, [])), goal };
}

const text = (node) => (Array.isArray(node) ? `(${node.map(text).join(" ")})` : String(node));

function textsOf({ rules, actions, init, goal }) {
  const predicates = Object.entries(ARITY).map(([name, arity]) => [name, ...["?x", "?y"].slice(0, arity)]);
  const sections = [
    "(:types u - t t none) (:constants a - t b - u c) (:functions (total-cost))",
    [":predicates", ...predicates],
    ...rules.toReversed().map(({ head, type, body }) => [":derived", type ? [...head, "-", type] : head, body]),
    ...actions.map(({ name, parameters, precondition, effect, cost }) => [
      ...[":action", name, ":parameters", parameters.flat(), ":precondition", precondition],
      ...[":effect", [...effect, ["increase", ["total-cost"], cost]]],
    ]),
  ];
  return {
    domain: text(["define", "(domain random)", ...sections]),
    problem: text(["define", "(problem random)", [":init", ...init], [":goal", goal]]),
  };
}

/** A domain and a start, with three goals: a random one, a far one, and one that narrowly differs from that. */
export const randomWorlds = fc.noBias(fc.integer()).map((seed) => {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return Math.floor(((state >>> 0) / 2 ** 32) * count);
  };
  const world = build(below);
  const oracle = oracleOf(world);
  const farthest = oracle.reached.at(-1).state;
  const facts = [...new Set(oracle.reached.flatMap((one) => [...one.state]))].filter(() => below(4) > 0);
  const literal = (fact, truth) => (truth ? fact.slice(1, -1).split(" ") : ["not", literal(fact, true)]);
  const near = (flipped) => ["and", ...facts.map((fact, at) => literal(fact, farthest.has(fact) !== (at === flipped)))];
  const goals = [world.goal, near(-1), near(below(facts.length))];
  return { oracle, problems: goals.map((goal) => ({ goal, ...textsOf({ ...world, goal }) })) };
});

function oracleOf({ rules, actions, init }) {
  const fact = (atom, scope) => text(atom.map((word) => scope[word] ?? word));
  const scopesOf = ([name, , type], scope) => membersOf(type).map((object) => ({ ...scope, [name]: object }));
  function holds(node, state, scope) {
    const [kind, first, second] = node;
    const is = (part) => holds(part, state, scope);
    if (kind === "and") return node.slice(1).every(is);
    if (kind === "or") return node.slice(1).some(is);
    if (kind === "not") return !is(first);
    if (kind === "imply") return !is(first) || is(second);
    if (kind === "=") return (scope[first] ?? first) === (scope[second] ?? second);
    if (kind === "exists") return scopesOf(first, scope).some((inner) => holds(second, state, inner));
    if (kind === "forall") return scopesOf(first, scope).every((inner) => holds(second, state, inner));
    return state.has(fact(node, scope));
  }
  function closed(basic) {
    const state = new Set(basic);
    for (const names of STRATA) {
      for (let size = -1; size < state.size; ) {
        size = state.size;
        for (const { head, type, body } of rules.filter(({ head }) => names.includes(head[0]))) {
          for (const scope of scopesOf(["?x", "-", type ?? "object"], {}))
            if (holds(body, state, scope)) state.add(fact(head, scope));
        }
      }
    }
    return state;
  }
  function changes(node, state, scope) {
    const [kind, first, second] = node;
    if (kind === "and") return node.slice(1).flatMap((part) => changes(part, state, scope));
    if (kind === "when") return holds(first, state, scope) ? changes(second, state, scope) : [];
    if (kind === "forall") return scopesOf(first, scope).flatMap((inner) => changes(second, state, inner));
    return [kind === "not" ? { deletes: fact(first, scope) } : { adds: fact(node, scope) }];
  }
  const steps = actions.flatMap((action) =>
    action.parameters
      .reduce((scopes, parameter) => scopes.flatMap((scope) => scopesOf(parameter, scope)), [{}])
      .map((scope) => ({
        action,
        scope,
        text: fact([action.name, ...action.parameters.map(([name]) => name)], scope),
      })),
  );
  /** The basic facts after a step, or `undefined` if it does not apply. */
  function after(basic, { action, scope }, state = closed(basic)) {
    if (!holds(action.precondition, state, scope)) return undefined;
    const made = changes(action.effect, state, scope);
    const kept = basic.filter((one) => !made.some(({ deletes }) => deletes === one));
    return [...new Set([...kept, ...made.flatMap(({ adds }) => adds ?? [])])].sort();
  }
  const start = [...new Set(init.map(text))].sort();
  /** The states in order of their least cost, and whether those are all. */
  function explore() {
    const reached = new Map();
    const waiting = [[start]];
    for (const [cost, states = []] of waiting.entries()) {
      for (const basic of states) {
        if (reached.has(basic.join())) continue;
        if (reached.size === 60) return { reached: [...reached.values()], whole: false };
        const state = closed(basic);
        reached.set(basic.join(), { state, cost });
        for (const step of steps) {
          const next = after(basic, step, state);
          waiting[cost + step.action.cost] ??= [];
          if (next) waiting[cost + step.action.cost].push(next);
        }
      }
    }
    return { reached: [...reached.values()], whole: true };
  }
  const { reached, whole } = explore();
  return {
    reached,
    steps: steps.map((step) => step.text),
    /** The least cost of a plan, `null` if there is none, or `undefined` if there are too many states to tell. */
    cheapest: (goal) => reached.find(({ state }) => holds(goal, state, {}))?.cost ?? (whole ? null : undefined),
    judge(plan: string[], goal) {
      let basic = start;
      for (const [at, written] of plan.entries()) {
        basic = after(
          basic,
          steps.find((step) => step.text === written),
        );
        if (!basic) return { failure: "precondition", step: at + 1 };
      }
      return { failure: holds(goal, closed(basic), {}) ? null : "goal", step: null };
    },
  };
}
