// For each promise, one safeguard and the edit of the source that switches it off. The judge must then object.
export const SAFEGUARDS = {
  "parsed-arguments": {
    promise: 1,
    file: "src/runtime/gate/gate.ts",
    edit: ["head = withParsed(head, parsed.args, approval)", "void 0"],
  },
  "strict-rules": { promise: 2, file: "src/runtime/gate/expressions.ts", edit: ["{ strict: true }", "{}"] },
  locks: { promise: 3, file: "src/runtime/gate/admit.ts", edit: ["takeLocks(run, locks)", "takeLocks(run, [])"] },
  reuse: {
    promise: 4,
    file: "src/runtime/gate/gate.ts",
    edit: ["findEarlierWrite(run, tool, head, proposal.byModel)", "undefined"],
  },
  "failed-writes": { promise: 5, file: "src/runtime/writes/ledger.ts", edit: ["this.#failures.add(call)", "void 0"] },
  "contract-undo": {
    promise: 6,
    // Few scenarios end in a rollback, so the test starts its search at one that does.
    seed: 3065,
    file: "src/runtime/gate/contract.ts",
    edit: ["noteUndo(run, tool, head, value)", "void 0"],
  },
};
