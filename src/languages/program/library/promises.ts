import { attempt, markSettled, Promised, type Settled } from "../machine/jobs.js";
import { type Builtin, Constructor } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { Thrown } from "../machine/thrown.js";
import { Callable, innerOf, mark, sourcesOf, type Value } from "../machine/values.js";

/** A promise that `react` settles once `self` has. */
function follow(op: Operation, self: Value, react: (settled: Settled) => Settled): Promised {
  const { jobs } = op.machine;
  const next = jobs.promise();
  op.as(Promised, self, "a promise");
  jobs.when(op.result(self), (settled) => jobs.settle(next, react(settled)));
  return next;
}

function then(op: Operation, self: Value, onValue: Value, onError: Value): Promised {
  const [fulfil, reject] = [op.open(onValue), op.open(onError)];
  return follow(op, self, (settled) => {
    const [handler, value] = settled instanceof Thrown ? [reject, settled.value] : [fulfil, settled];
    return handler instanceof Callable ? attempt(() => op.call(handler, [value])) : settled;
  });
}

export const PROMISE_METHODS: Record<string, Builtin> = {
  // biome-ignore lint/suspicious/noThenProperty: a table of names, which is never awaited
  then: (op, [onValue, onError], self) => then(op, self, onValue, onError),
  catch: (op, [onError], self) => then(op, self, undefined, onError),
  finally(op, [callback], self) {
    const handler = op.callable(callback);
    return follow(op, self, (settled) =>
      attempt(() => follow(op, promiseOf(op, op.call(handler, [])), (own) => (own instanceof Thrown ? own : settled))),
    );
  },
};

function promiseOf(op: Operation, settled: Settled): Value {
  if (!(settled instanceof Thrown) && innerOf(settled) instanceof Promised) return settled;
  const promise = op.machine.jobs.promise();
  op.machine.jobs.settle(promise, settled);
  return promise;
}

/** A promise of one value for each item. It rejects as soon as `report` gives an exception. */
function gather(op: Operation, items: Value, report: (settled: Settled) => Settled): Promised {
  const { jobs } = op.machine;
  const promise = jobs.promise();
  const all = op.list([...op.items(items)]);
  let left = all.length;
  if (left === 0) jobs.settle(promise, all);
  for (const [n, item] of all.items.entries()) {
    jobs.when(item, (settled) => {
      const value = report(settled);
      if (value instanceof Thrown) return jobs.settle(promise, markSettled(value, op.sources));
      all.items[n] = op.kept(value);
      if (--left === 0) jobs.settle(promise, all);
    });
  }
  return promise;
}

export const PROMISE = new Constructor(
  "Promise",
  (op) => {
    throw op.fail("type", "A promise comes from an async function or a call");
  },
  {
    all: (op, [items]) => gather(op, items, (settled) => settled),
    allSettled: (op, [items]) =>
      gather(op, items, (settled) =>
        settled instanceof Thrown
          ? op.dict({ status: mark("rejected", sourcesOf(settled.value)), reason: settled.value })
          : op.dict({ status: mark("fulfilled", sourcesOf(settled)), value: settled }),
      ),
    resolve: (op, [value]) => promiseOf(op, value),
    reject: (op, [reason]) => promiseOf(op, new Thrown(reason, "thrown", op.machine.line)),
  },
);

/** `ensure(test, recover)`: tests, recovers once if the test is false, and tests again. */
export const ensure: Builtin = (op, [condition, recovery]) => {
  const { jobs, line } = op.machine;
  const test = op.callable(condition);
  const recover = op.open(recovery) === undefined ? undefined : op.callable(recovery);
  const promise = jobs.promise();
  const run = (step: Callable, next: (value: Value) => void) => {
    const started = attempt(() => op.call(step, []));
    if (started instanceof Thrown) return jobs.settle(promise, started);
    jobs.when(started, (settled) => (settled instanceof Thrown ? jobs.settle(promise, settled) : next(settled)));
  };
  const check = (remedy: Callable | undefined): void =>
    run(test, (holds) => {
      if (op.open(holds)) return jobs.settle(promise, undefined);
      if (remedy) return run(remedy, () => check(undefined));
      const failure = op.fail("ensure", `The test of ensure is false${recover ? ", even after recovery" : ""}`);
      failure.line = line;
      jobs.settle(promise, failure);
    });
  check(recover);
  return promise;
};
