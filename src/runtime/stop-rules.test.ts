import fc from "fast-check";
import { expect, test } from "vitest";
import { type Seen, StopRules } from "./stop-rules.js";

const ok = (tool: string, value = "same"): Seen => ({ tool, args: {}, status: "ok", value });
const failed = (tool: string): Seen => ({ tool, args: {}, status: "error", value: null, error: "404" });

/** A letter for each turn until the run is stuck: `.` for nothing, `w` for a warning, `S` for stuck. */
function rulings(turns: (Seen | Seen[])[], rules = new StopRules()): string {
  const letters = turns.map((calls) => rules.turn([calls].flat())).map((one) => (one ? (one.stuck ? "S" : "w") : "."));
  return letters.join("").replace(/S.*/, "S");
}

test("the same failing call is warned of, and then stuck", () => {
  expect(rulings([..."aaaa"].map(failed))).toBe(".wS");
});

test("a call may fail again once the world has changed", () => {
  expect(rulings([failed("a"), ok("b", "1"), failed("a"), ok("b", "2"), failed("a")])).toBe(".....");
});

test("trying new things gets longer than going round the same failures", () => {
  expect(rulings([..."abcdefghi"].map(failed))).toBe("...w...S");
  expect(rulings([..."abcdab"].map(failed))).toBe("...wS");
});

test("a success in the turn ends a streak of failures", () => {
  expect(rulings([..."abcdefghi"].map((tool) => [failed(tool), ok("look", tool)]))).toBe(".........");
});

test("a cycle that learns nothing is stuck, as are turns with no call", () => {
  expect(rulings([..."ababababab"].map((tool) => ok(tool)))).toBe("......w.S");
  expect(rulings(Array(8).fill([]))).toBe("....w.S");
});

test("a tool that polls is spaced out, and never stuck", () => {
  const rules = new StopRules(() => true);
  const delays = Array.from({ length: 30 }, () => {
    expect(rules.turn([ok("status")])).toBeUndefined();
    return rules.delay(ok("status"));
  });
  expect(delays).toEqual(delays.toSorted((a, b) => a - b));
  expect(delays.at(-1)).toBe(15);
});

test("no run is stuck without a warning first", () => {
  const seen = fc.tuple(fc.constantFrom(ok, failed), fc.constantFrom(..."abcde")).map(([make, tool]) => make(tool));
  const turns = fc.array(fc.array(seen, { maxLength: 4 }), { maxLength: 30, size: "max" });
  fc.assert(
    fc.property(turns, (all) => !/^\.*S/.test(rulings(all))),
    { seed: 1, numRuns: 500 },
  );
});
