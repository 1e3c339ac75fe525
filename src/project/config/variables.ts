import { homedir } from "node:os";
import { basename, sep } from "node:path";
import { isObject } from "../../core/json.js";
import type { Fault, Path } from "./source.js";

export type Environment = Record<string, string | undefined>;

const VARIABLE = /(\$?)\$\{(?:(env|input):)?([A-Za-z_][\w-]*|(?<=input:)[^}:]+|\/)(?::-([^}]*))?\}/g;
/** Only the editor itself can fill these in. */
const EDITORS_OWN =
  /(?<!\$)\$\{(?:(?:config|command|workspaceFolder):(?!-)[^}]{0,200}|\{ *(?:secrets|inputs)\.[^}]{0,200}\})\}/;
/** In an expression, a template literal keeps its own `${…}`. */
const TEMPLATE_OR_VARIABLE = new RegExp(`\`[^\`]*\`|${VARIABLE.source}`, "g");
const MAX_DEPTH = 64;

const editorVariables = (folder: string) => ({
  workspaceFolder: folder,
  workspaceFolderBasename: basename(folder),
  userHome: homedir(),
  pathSeparator: sep,
  "/": sep,
  workspaceRoot: folder,
  cwd: folder,
});

const isInServer = ([section]: Path) => section === "mcpServers" || section === "servers";

export const toVariableName = (text: string): string => text.toUpperCase().replace(/\W/g, "_");

/** The variables that a text reads from the environment, each with its spelling, and the text that is left without them. */
export function listVariables(text: string): { variables: [string, string][]; literal: string } {
  const variables: [string, string][] = [];
  const literal = text.replace(VARIABLE, (found, escaped, kind, written, otherwise = "") => {
    if (escaped) return found;
    const name = kind === "input" ? toVariableName(written) : written;
    if (!(name in editorVariables(""))) variables.push([name, found]);
    return otherwise;
  });
  return { variables, literal };
}

/** Fills in `${NAME}`, `${NAME:-default}` and editors' spellings of them. `$${` stands for `${`. */
export function expand(config: unknown, env: Environment, folder: string): { value: unknown; faults: Fault[] } {
  const faults: Fault[] = [];
  const known = new Map(Object.entries({ ...editorVariables(folder), ...env }));

  function fill(text: string, path: Path): string {
    const pattern = /^(tools|contracts|probes)$/.test(String(path[0])) ? TEMPLATE_OR_VARIABLE : VARIABLE;
    const [own] = (isInServer(path) && EDITORS_OWN.exec(text)) || [];
    if (own) faults.push({ path, message: `Only an editor can fill in ${own}. Write its value, or \${NAME}.` });
    return text.replace(pattern, (found, escaped, kind, written?: string, otherwise?: string) => {
      if (written === undefined) return found;
      if (escaped) return found.slice(1);
      // An editor would ask the user for an input.
      const name = kind === "input" ? toVariableName(written) : written;
      const value = known.get(name) || (otherwise ?? known.get(name));
      if (value === undefined) faults.push({ path, message: `${found} has no value. Set ${name} in the environment.` });
      return value ?? "";
    });
  }

  function walk(value: unknown, path: Path): unknown {
    if (typeof value === "string") return fill(value, path);
    // A YAML alias can hold itself.
    if (path.length > MAX_DEPTH) throw new RangeError(`The config nests more than ${MAX_DEPTH} levels deep.`);
    if (Array.isArray(value)) return value.map((part, index) => walk(part, [...path, index]));
    if (!isObject(value)) return value;
    // The schema would drop this key without a word.
    if (Object.hasOwn(value, "__proto__"))
      faults.push({ path: [...path, "__proto__"], message: "No key can be __proto__." });
    const isServer = path.length === 2 && isInServer(path);
    if (isServer && (value.disabled === true || value.enabled === false)) return { disabled: true };
    // A section whose lines are all commented out is as good as absent.
    const entries = Object.entries(value).filter(
      ([key, part]) => path.length > 0 || (part !== null && key !== "inputs"),
    );
    return Object.fromEntries(entries.map(([key, part]) => [key, walk(part, [...path, key])]));
  }

  try {
    return { value: walk(config, []), faults };
  } catch (error) {
    return { value: {}, faults: [{ path: [], message: (error as RangeError).message }] };
  }
}
