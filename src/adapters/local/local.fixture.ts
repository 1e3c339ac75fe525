import { Engine } from "./engine.js";
import { LocalModel } from "./model.js";

/** A stand-in for llama.cpp whose tokens are bytes. `chances(text)` gives the probability of each next character. */
export function tinyModel({ replies = [], chances = () => ({}), window = 4096, pause = async () => {} }) {
  const seen = { read: 0, grammars: [], pages: [], loads: 0 };
  const bytes = (text) => [...Buffer.from(text)];
  let held = [];
  const take = (tokens) => {
    held.push(...tokens);
    seen.read += tokens.length;
  };
  const sequence = {
    contextSize: window,
    get nextTokenIndex() {
      return held.length;
    },
    async adaptStateToTokens(tokens) {
      const differs = held.findIndex((token, at) => token !== tokens[at]);
      if (differs >= 0) held = held.slice(0, differs);
    },
    evaluateWithoutGeneratingNewTokens: async (tokens) => take(tokens),
    async *evaluate(tokens) {
      take(tokens);
      seen.pages.push(Buffer.from(held).toString());
      for (const token of bytes(replies.shift())) {
        await pause();
        yield token;
        held.push(token);
      }
    },
    controlledEvaluate: async (input) =>
      input.map(([token]) => {
        take([token]);
        const next = Object.entries(chances(Buffer.from(held).toString())).sort((a, b) => b[1] - a[1]);
        return { next: { probabilities: new Map(next.map(([letter, chance]) => [letter.charCodeAt(0), chance])) } };
      }),
  };
  const weights = {
    tokens: { bos: null },
    tokenize: bytes,
    detokenize: (tokens) => Buffer.from(tokens).toString(),
    isEogToken: () => false,
    dispose: async () => {},
  };
  const chat = (turns) =>
    bytes(turns.map(({ type, text, response }) => `[${type}]${text ?? response.join("")}`).join(""));
  const grammar = async (gbnf) => ({ at: seen.grammars.push(gbnf) });
  const model = new LocalModel("tiny", 8192, async () => {
    seen.loads += 1;
    return new Engine({ weights, sequence, chat, grammar });
  });
  return { model, seen };
}

/** Whether a GBNF grammar accepts a text. It knows as much of the notation as `replyGrammar` writes. */
export function accepts(gbnf, text) {
  const PIECE = /"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|\{\d+,?\d*\}|[\w-]+|[()|?*]/g;
  const rules = new Map();
  // A matcher gives every place where a match that starts at `at` can end.
  const then = (ends, matcher) => [...new Set(ends.flatMap(matcher))];
  const repeated = (one, least, most) => (at) => {
    const all = least === 0 ? [at] : [];
    for (let n = 1, ends = [at]; n <= most && ends.length > 0; n++) {
      ends = then(ends, one);
      if (n >= least) all.push(...ends);
    }
    return all;
  };
  function atom(pieces) {
    const piece = pieces.shift();
    if (piece === "(") return choice(pieces);
    if (piece[0] === "[") return (at) => (new RegExp(piece).test(text[at] ?? "") ? [at + 1] : []);
    if (piece[0] === '"')
      return (at) => (text.startsWith(JSON.parse(piece), at) ? [at + JSON.parse(piece).length] : []);
    return (at) => rules.get(piece)(at);
  }
  function choice(pieces) {
    const ways = [[]];
    while (pieces.length > 0 && pieces[0] !== ")") {
      const way = ways.at(-1);
      const bounds = /^\{(\d+)(,?)(\d*)\}$/.exec({ "?": "{0,1}", "*": "{0,}" }[pieces[0]] ?? pieces[0]);
      if (!bounds && pieces[0] !== "|") way.push(atom(pieces));
      else if (pieces.shift() === "|") ways.push([]);
      else way.push(repeated(way.pop(), Number(bounds[1]), Number(bounds[2] ? bounds[3] || 1e9 : bounds[1])));
    }
    pieces.shift();
    return (at) => ways.flatMap((way) => way.reduce(then, [at]));
  }
  for (const line of gbnf.trim().split("\n")) {
    const [, name, body] = /^(\S+) ::= (.*)$/s.exec(line);
    rules.set(name, choice(body.match(PIECE)));
  }
  return rules.get("root")(0).includes(text.length);
}
