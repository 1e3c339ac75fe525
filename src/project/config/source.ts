// A config file as a value that remembers its lines.
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type YAMLSeq } from "yaml";
import { errorMessage, SurefootError } from "../../core/errors.js";
import { readText } from "../../core/files.js";
import { isInexactNumber } from "../../core/json.js";

export type Path = readonly PropertyKey[];
export type Fault = { path: Path; message: string };

export type Source = {
  value: unknown;
  /** The file and line of a key, or of the nearest key above it that exists. */
  locate(path: Path): string;
  /** One error for all the faults, in line order. */
  refuse(faults: readonly Fault[]): SurefootError;
};

const MAX_FAULTS = 10;

export async function readSource(file: string): Promise<Source> {
  const isJson = /\.jsonc?$/i.test(file);
  const text = await readText(file, 1);
  const lineCounter = new LineCounter();
  // YAML holds JSON, so one parser gives the lines of both.
  const document = parseDocument(isJson ? withoutComments(text) : text, {
    lineCounter,
    schema: isJson ? "json" : "core",
    merge: true,
    // A pretty error quotes its line, which may hold a key.
    prettyErrors: false,
    logLevel: "error",
  });
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const line = lineAt(error.pos[0]);
    const written = text.split("\n")[line - 1] ?? "";
    const why = SLIPS.find(([pattern]) => pattern.test(written))?.[1] ?? WORDING[error.code] ?? error.message;
    const hint = !isJson && /[[{].*\$\{/.test(written.slice(0, 1000)) ? QUOTE_IT : "";
    throw new SurefootError("config", `${file}:${line}: Not valid ${isJson ? "JSON" : "YAML"}. ${why}.${hint}`);
  }
  visit(document, {
    Pair(_, { key, value }) {
      if (/^(requires|ensures)$/.test(String(key)) && isSeq(value) && value.flow) rejoinFacts(value, text);
    },
    Scalar(key, node, ancestors) {
      // A program gets its arguments as they were written: `8080`, `1.10`, `true`.
      const holder = ancestors.at(key === "value" ? -3 : -2) as { key?: unknown } | undefined;
      if (/^(args|env|headers)$/.test(String(holder?.key)) && node.value !== null)
        node.value = node.source ?? node.value;
      else if (typeof node.value === "number" && isInexactNumber(node.source ?? "")) node.value = node.source;
    },
  });

  function lineOf(path: Path): number {
    let [node, offset]: [unknown, number] = [document.contents, document.contents?.range[0] ?? 0];
    for (const step of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
      const start: unknown = isSeq(node) ? node.items[Number(step)] : pair?.key;
      if (!isNode(start)) break;
      [node, offset] = [pair ? pair.value : start, start.range?.[0] ?? offset];
    }
    return lineAt(offset);
  }

  try {
    return {
      value: document.toJS() ?? {},
      locate: (path) => `${file}:${lineOf(path)}`,
      refuse(faults) {
        const lines = faults
          .map(({ path, message }) => ({ line: lineOf(path), message }))
          .sort((a, b) => a.line - b.line);
        const shown = lines.slice(0, MAX_FAULTS).map(({ line, message }) => `${file}:${line}: ${message}`);
        if (lines.length > MAX_FAULTS) shown.push(`… and ${lines.length - MAX_FAULTS} more.`);
        return new SurefootError("config", shown.join("\n"));
      },
    };
  } catch (cause) {
    throw new SurefootError("config", `${file}: ${errorMessage(cause)}.`);
  }
}

/** YAML cuts `[on(a, "b")]` at the comma. This puts each such fact together again, as it was written. */
function rejoinFacts(list: YAMLSeq, text: string): void {
  const facts: unknown[] = [];
  for (const piece of list.items) {
    const last = facts.at(-1);
    if (isScalar(last) && last.type === "PLAIN" && /\([^)]*$/.test(String(last.value)) && isScalar(piece)) {
      last.value = text.slice(last.range?.[0], piece.range?.[1]);
    } else facts.push(piece);
  }
  list.items = facts;
}

const QUOTE_IT = " Inside [ ] or { }, put quotes round a value that reads the environment.";

/** What comes along when a config is copied from a page or typed with another keyboard. */
const SLIPS: [RegExp, string][] = [
  [/^\s*```/, "Take out the ``` lines"],
  [/\u00a0/, "This line has a no-break space. Type a plain one"],
  [/^[\s{]*[“”]|^\s*["\w.]+：/, "This line has a curly quote or a full-width colon. Type a plain one"],
];

const WORDING: Record<string, string> = {
  DUPLICATE_KEY: "This key is given twice",
  MULTIPLE_DOCS: "A config is one document, so take out the --- line",
  TAB_AS_INDENT: "Indent with spaces, not tabs",
  TAG_RESOLVE_FAILED: "Put double quotes round this text",
  BAD_DQ_ESCAPE: "Write a backslash as \\\\ inside double quotes",
  UNEXPECTED_TOKEN: "Something here is out of place, or a comma, quote or bracket is missing before it",
};

/** Editors allow comments in their JSON. Blanks take their place, so that lines stay where they were. */
function withoutComments(json: string): string {
  return json.replace(/"(?:[^"\\\n]|\\.)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, (found) =>
    found.startsWith('"') ? found : found.replace(/[^\n]/g, " "),
  );
}
