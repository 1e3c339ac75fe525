// One engine, one size, in a process of its own. Prints the CPU time in milliseconds, with V8's compiling and collecting.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const [engine, size, peers] = process.argv.slice(2);
const require = createRequire(`${peers}/`);

const orders = Array.from({ length: Number(size) }, (_, id) => ({
  id,
  paid: id % 3 > 0,
  price: (id % 97) / 4,
  count: id % 5,
}));
const TOTAL = `orders
  .filter((order) => order.paid && order.count > 0)
  .map((order) => order.price * order.count)
  .reduce((sum, amount) => sum + amount, 0)`;

/** Each loads its engine, and gives the work that is timed. */
const ENGINES = {
  async surefoot() {
    const { Toolbox } = await import("../../dist/core/toolbox.js");
    const { readProgram } = await import("../../dist/languages/program/check.js");
    const { perform } = await import("../../dist/languages/program/perform.js");
    const input = { type: "object", additionalProperties: true };
    const toolbox = await Toolbox.of(["list", "report"].map((name) => ({ name, input, run() {} })));
    return async () => {
      const { program } = await readProgram(
        `const orders = await list({}); await report({ total: ${TOTAL} });`,
        toolbox,
      );
      let total;
      await perform(program.code, {
        async call(_, tool, args, sources) {
          if (tool === "list") return { value: orders };
          assert.deepEqual(sources, { total: ["list"] });
          total = args.total;
          return { value: null };
        },
      });
      return total;
    };
  },
  sval() {
    const Sval = require("sval");
    return () => {
      const interpreter = new Sval({ sandBox: true });
      interpreter.import({ orders });
      interpreter.run(`exports.total = ${TOTAL};`);
      return interpreter.exports.total;
    };
  },
  "@nyariv/sandboxjs"() {
    const { default: Sandbox } = require("@nyariv/sandboxjs");
    return () => new Sandbox().compile(`return ${TOTAL};`)({ orders }).run();
  },
};

const work = await ENGINES[engine]();
const wanted = orders.reduce((sum, { paid, price, count }) => sum + (paid ? price * count : 0), 0);
// So that no engine pays for collecting what came before it.
globalThis.gc();
const before = process.cpuUsage();
const total = await work();
const { user, system } = process.cpuUsage(before);
assert.equal(total, wanted);
console.log((user + system) / 1000);
