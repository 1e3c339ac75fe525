// Generates programs. In a production, #name stands for any text of that kind.
import fc from "fast-check";

const lines = (text) =>
  text
    .split(/\n| ¦ /)
    .map((line) => line.trim())
    .filter(Boolean);

/** The simplest texts, where the depth runs out. */
const LEAVES = {
  num: lines("n ¦ i ¦ (0) ¦ (1) ¦ (2) ¦ (-1) ¦ 2.5 ¦ (7) ¦ r.count ¦ r.items.length"),
  str: lines(`s ¦ "a" ¦ "b" ¦ "" ¦ "a,b, c" ¦ "12" ¦ "1" ¦ " Ab-3 " ¦ r.text ¦ r.key`),
  bool: lines("true ¦ false ¦ r.flag"),
  list: lines(`xs ¦ ys ¦ [] ¦ [3, 1, 2] ¦ ["b", "a", "c"] ¦ r.items`),
  dict: lines('o ¦ ({}) ¦ ({ a: 1, b: "x" }) ¦ r.fields'),
  any: lines("x ¦ null ¦ undefined ¦ n ¦ s ¦ r.text ¦ r.count"),
  regex: lines(String.raw`/a/ ¦ /\d+/g ¦ /(\w)(\w)?/ ¦ /[,\s]+/g ¦ /^a|c$/i ¦ /(?<=a)./g ¦ /b*/g`),
  fn: lines("String ¦ ((x) => x) ¦ ((x, i) => i)"),
  step: lines("n++; ¦ log.push(x);"),
};

/** Values are computed and looked up here, and no branch or loop of the program's own chooses between them. */
const STRAIGHT = {
  num: lines(`(#num + #num) ¦ (#num - #any) ¦ (#num * #num) ¦ (#num / #num) ¦ (#num % #num) ¦ (#num ** 2) ¦ (-#any)
    (#num & #num) ¦ (#num >>> #num) ¦ (~#any) ¦ (+#bool) ¦ #str.length ¦ #list.length ¦ Number(#any) ¦ parseInt(#str)
    Math.max(#num, #any) ¦ Math.min(...#list) ¦ Math.round(#num) ¦ #str.indexOf(#str) ¦ #str.charCodeAt(#num)
    #list.indexOf(#any) ¦ #list.lastIndexOf(#any, #num) ¦ #list.findIndex(#fn) ¦ #str.search(#regex) ¦ map.size
    new Set(#list).size ¦ ((...all) => all.length)(...#list) ¦ new Date(#num).getUTCDay() ¦ #str.localeCompare(#str)`),
  str: lines(`(#str + #any) ¦ \`<\${#any}|\${#num}>\` ¦ String(#any) ¦ (typeof #any) ¦ #list.join(#str) ¦ #str.trim()
    #str.slice(#num, #num) ¦ #str.toUpperCase() ¦ #str.padStart(5, #str) ¦ #str.repeat(2) ¦ (#num).toFixed(1)
    #str.replace(#regex, #str) ¦ #str.replace(#regex, "[$2$&$1$$]") ¦ #str.replaceAll(#str, #str)
    #str.replace(#regex, #fn) ¦ JSON.stringify([#any]) ¦ JSON.stringify(#dict, null, #num) ¦ #str.concat(#any)
    encodeURIComponent(#str) ¦ new Error(#str).message ¦ #str.substring(#num) ¦ #str.charAt(#num)`),
  bool: lines(`(#any === #any) ¦ (#any == #any) ¦ (#any != #str) ¦ (#any < #any) ¦ (#num >= #num) ¦ (!#any)
    #list.includes(#any) ¦ #str.includes(#str) ¦ #str.startsWith(#str) ¦ #list.some(#fn) ¦ #list.every(#fn)
    (#str in #dict) ¦ Object.hasOwn(#dict, #str) ¦ #regex.test(#str) ¦ Array.isArray(#any) ¦ set.has(#any)
    (#any instanceof Array) ¦ Number.isInteger(#any)`),
  list: lines(`[#any, #any] ¦ [...#list, #any] ¦ [...#str] ¦ #list.map(#fn) ¦ #list.filter(#fn) ¦ #list.flatMap(#fn)
    #list.slice(#num) ¦ #list.concat(#any, #list) ¦ #list.flat() ¦ #list.toSorted() ¦ #list.toReversed()
    [3, 1, 2].sort((x, i) => (x - i) * #num) ¦ #list.toSpliced(#num, #num, #any) ¦ #str.split(#str) ¦ #str.split(#regex)
    Object.keys(#dict) ¦ Object.values(#dict) ¦ Object.entries(#dict) ¦ [...new Set(#list)] ¦ [...map] ¦ [...set.keys()]
    Array.from(#list, #fn) ¦ Array.from({ length: #num % 4 }, #fn) ¦ [...#list.entries()] ¦ structuredClone(#list)
    [...#str.matchAll(/(\\w)/g)].map((x) => x.index + x[1]) ¦ (([, ...rest]) => rest)(#list) ¦ [#str.match(#regex)]`),
  dict: lines(`({ a: #any, b: #any }) ¦ ({ ...#dict, a: #any }) ¦ ({ a: #any, ...#dict }) ¦ ({ [#str]: #any, 1: n })
    Object.fromEntries([[#str, #any]]) ¦ Object.assign({}, #dict, #dict) ¦ JSON.parse(JSON.stringify(#dict))
    (({ a, ...rest }) => rest)(#dict) ¦ (({ [#str]: a, ...rest }) => ({ a, rest }))(#dict)`),
  any: lines(`#num ¦ #str ¦ #bool ¦ #list ¦ #dict ¦ #list[#num] ¦ #dict[#str] ¦ #dict.a ¦ #any?.a ¦ #any?.[#num]?.length
    #list.at(#num) ¦ #list.find(#fn) ¦ #list.findLast(#fn) ¦ #list.reduce((x, i) => x + i, #any) ¦ #fn(#any, #num)
    map.get(#any) ¦ new Map([[#any, #any], ["a", 1]]).get(#any) ¦ [#fn, #fn][+#bool](#any) ¦ (#any, #any) ¦ #str[#num]`),
  fn: lines("((x) => #any) ¦ ((x, i) => #bool) ¦ ((x) => x === #any) ¦ (function (x, i) { return #any; })"),
  step: lines(`n = #num; ¦ n += #num; ¦ s = #str; ¦ s += #any; ¦ x = #any; ¦ xs = [...#list]; ¦ ys = xs; ¦ o = #dict;
    xs.push(#num); ¦ ys.push(...#list); ¦ xs.unshift(#str); ¦ x = xs.pop(); ¦ x = ys.shift(); ¦ xs.reverse(); ¦ ys.sort();
    x = xs.splice(#num, #num, #str); ¦ xs.fill(#str, #num); ¦ xs[0] = #str; ¦ o[#str] = #num; ¦ o.a = #str; ¦ x = o.b++;
    delete o[#str]; ¦ [xs, ys][+#bool].push(#num); ¦ xs[["pop", "shift"][+#bool]](); ¦ map.set(#str, #any); ¦ set.add(#num);
    map.delete(#str); ¦ [n, x] = [#num, ...#list]; ¦ ({ a: x, b: o.c } = { ...#dict, b: #num }); ¦ Object.assign(o, { [#str]: #num });
    x = await #any; ¦ [x, s] = await Promise.all([#any, (async () => #str)()]); ¦ x = await Promise.resolve(#any).then(#fn);
    x = await get({ echo: #str }); ¦ log.push(#any); ¦ { #step #step }`),
};

const BRANCHING = {
  any: lines(
    "(#bool ? #any : #any) ¦ (#any && #any) ¦ (#any || #any) ¦ (#any ?? #any) ¦ ((x = #any) => x)(#any) ¦ #any.a",
  ),
  step: lines(`if (#any) { #step } else { #step } ¦ for (let x of [...#list].slice(0, 4)) { #step #step }
    for (let s in { ...#dict }) { log.push(s); #step } ¦ x ??= #any; ¦ o.a ||= #num; ¦ o[#str] &&= #str;
    for (let i = 0; i < 3; i++) { later.push(() => i); if (#bool) continue; #step if (#bool) break; }
    { let k = 0; do { #step } while (++k < 2); while (k--) { log.push(k); } } ¦ { const { a = #any } = #dict; log.push(a); }
    switch (#any) { case 1: #step case "a": #step break; default: #step case 2: log.push("two"); }
    try { #step if (#bool) throw #str; #step } catch (e) { log.push(e?.name ?? e); #step } finally { log.push("f"); }
    for (const k of [1, 2]) { try { try { if (#bool) continue; if (#bool) break; #step } finally { #step } } finally { log.push(k); } }
    x = await (async () => { try { if (#bool) return #any; #step } finally { if (#bool) return 1; } })();
    await Promise.all([1, 2].map(async (i) => { #step log.push(await get({ echo: i })); #step }));
    later.push(((x) => () => x)(#any)); ¦ { function twice(x) { return [x, x]; } x = twice(#num); }
    log.push(await Promise.allSettled([#any, get({ echo: #str }), Promise.reject(s)]));
    await Promise.all([Promise.resolve(1).then(() => log.push("a")).finally(() => log.push("b")), (async () => { await 0; log.push("c"); #step return Promise.resolve(); })().then(() => log.push("d"))]);`),
};

function grammar(...tables) {
  return fc.letrec((tie) => {
    const expand = (production) => {
      const parts = production.split(/#(num|str|bool|list|dict|any|regex|fn|step)/);
      return fc.tuple(...parts.map((part, n) => (n % 2 ? tie(part) : fc.constant(part)))).map((all) => all.join(""));
    };
    const kinds = Object.entries(LEAVES).map(([kind, leaves]) => {
      const productions = tables.flatMap((table) => table[kind] ?? []).map(expand);
      const leaf = { weight: kind === "step" ? 1 : 4, arbitrary: fc.oneof(...leaves.map((text) => fc.constant(text))) };
      const deeper = productions.length > 0 ? [{ weight: 8, arbitrary: fc.oneof(...productions) }] : [];
      return [kind, fc.oneof({ maxDepth: 4, depthIdentifier: "program", depthSize: "large" }, leaf, ...deeper)];
    });
    return Object.fromEntries(kinds);
  });
}

export const straight = grammar(STRAIGHT);
export const branching = grammar(STRAIGHT, BRANCHING);

/** Declares every name that the grammar uses. `r` is a tool's result. */
export const OPENING = `const r = await get({});
let n = 1, i = 0, s = "a", x = "x", xs = [1, "a", 2], ys = ["b"], o = { a: "first", b: 2 };
const log = [], later = [], map = new Map([["a", 1]]), set = new Set([1]);`;

const word = fc.constantFrom("a", "b", "c,a", "1", "", "evil@other.example");
const small = fc.integer({ min: -1, max: 3 });

/** What the tool behind `r` returns. */
export const results = fc.record(
  {
    count: small,
    text: word,
    key: fc.constantFrom("a", "b", "z"),
    flag: fc.boolean(),
    items: fc.array(fc.oneof(word, small), { maxLength: 3 }),
    fields: fc.dictionary(fc.constantFrom("a", "b", "z"), fc.oneof(word, small), { noNullPrototype: true }),
  },
  { noNullPrototype: true },
);

/** More runs find rarer faults: PROPERTY_RUNS=100 makes each property a hundred times as long. */
export const runs = (count) => ({
  seed: Number(process.env.PROPERTY_SEED ?? 20260101),
  numRuns: count * Number(process.env.PROPERTY_RUNS ?? 1),
});
