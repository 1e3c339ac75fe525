import fc from "fast-check";
import { expect, test } from "vitest";
import { branching, OPENING, results, runs } from "./grammar.fixture.js";
import { Meter, PROGRAM_LIMITS } from "./machine/meter.js";
import { inNode, interpret } from "./programs.fixture.js";
import { compileRegex } from "./regex/compile.js";
import { find } from "./regex/search.js";

test("generated programs give the same result here and in Node", async () => {
  const steps = fc.array(branching.step, { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(steps, branching.any, results, async (all, last, result) => {
    const body = all.map((step) => `try { ${step} } catch (e) { log.push(e?.name ?? e); }`).join("\n");
    const state = `[n, s, x, xs, ys, o, log, [...map], [...set], later.map((f) => f()), ${last}]`;
    const text = `${OPENING}\n${body}\ntry { return JSON.stringify(${state}); } catch (e) { return e.name; }`;
    const answer = ({ echo }) => echo ?? result;
    const { value, fault } = await interpret(text, answer);
    expect(fault ?? value).toEqual(await inNode(text, answer));
  });
  await fc.assert(property, runs(1000));
});

const { pattern } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      ...String.raw`a b a b . \w \d \s \W [ab] [^a] [a-c\]] é 😀 \x61 \u0062 \. \n \1 \2 { \ca \012`.split(" "),
    ),
    fc
      .tuple(fc.constantFrom("(", "(", "(?:", "(?=", "(?!", "(?<=", "(?<!"), tie("pattern"))
      .map(([a, b]) => `${a}${b})`),
  ),
  term: fc.oneof(
    {
      weight: 8,
      arbitrary: fc.tuple(tie("atom"), fc.constantFrom("", "", "", ..."* + ? *? +? ?? {2} {0,2} {1,}?".split(" "))),
    },
    { weight: 1, arbitrary: fc.constantFrom(["^"], ["$"], ["\\b"], ["\\B"], ["|"], ["|"]) },
  ),
  pattern: fc.array(tie("term"), { maxLength: 4 }).map((terms) => terms.flat().join("")),
}));

test("generated regular expressions match as they do in Node", () => {
  const texts = fc.array(fc.constantFrom(..."aaabbA1 \né😀.{"), { maxLength: 8 }).map((all) => all.join(""));
  const property = fc.property(pattern, fc.constantFrom("", "", "i", "m", "s", "u"), texts, (source, flags, text) => {
    let host: RegExp;
    try {
      host = new RegExp(source, `${flags}d`);
    } catch {
      return void expect(() => compileRegex(source, flags)).toThrow(SyntaxError);
    }
    const indices = host.exec(text)?.indices;
    // V8 lets an empty match stand between the halves of a surrogate pair, which the standard does not.
    fc.pre(flags !== "u" || !indices || text.slice(0, indices[0][0]).isWellFormed());
    const regex = compileRegex(source, flags);
    const found = find(regex, text, 0, new Meter(PROGRAM_LIMITS));
    expect(found?.slice(0, 2 * regex.groups + 2)).toEqual(indices && [...indices].flatMap((pair) => pair ?? [-1, -1]));
  });
  fc.assert(property, runs(3000));
});
