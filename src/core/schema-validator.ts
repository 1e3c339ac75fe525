// Checks values against a JSON Schema as servers really write them. An odd schema refuses a value, and never throws.
import { format, Validator } from "@cfworker/json-schema";
import { errorMessage } from "./errors.js";
import { isObject, type JsonObject } from "./json.js";
import type { Issue, Schema } from "./schema.js";
import { compilePattern, mapSubschemas, standardized } from "./subschemas.js";

export function fromJsonSchema(json: JsonObject): Schema {
  const draft = /draft-0[3467]/.test(String(json.$schema)) ? "7" : "2020-12";
  let validator: Validator | undefined;
  return {
    json,
    validate(value) {
      try {
        // The validator marks the schema that it is given, so it gets a copy.
        validator ??= new Validator(checkable(structuredClone(json)), draft, false);
        const { valid, errors } = validator.validate(value);
        return valid ? { value } : { issues: toIssues(errors) };
      } catch (error) {
        const [why] = errorMessage(error).split(/\n| {2}/);
        return { issues: [{ path: [], message: `cannot be checked, because the schema is faulty: ${why}` }] };
      }
    },
  };
}

function checkable(written: JsonObject): JsonObject {
  const schema = mapSubschemas(standardized(written), checkable);
  // The validator's own test for "url" can take exponential time.
  if (schema.format === "url") schema.format = "uri";
  if (isObject(schema.patternProperties)) {
    const entries = Object.entries(schema.patternProperties);
    schema.patternProperties = Object.fromEntries(entries.map(([key, inner]) => [strictly(key), inner]));
  }
  if (typeof schema.pattern === "string") schema.pattern = withoutPosixClasses(schema.pattern);
  const { pattern, ...rest } = schema;
  const loose = typeof pattern === "string" && !compilePattern(pattern, "u") && readLoosePattern(pattern);
  if (!loose) return schema;
  // The validator reads every `pattern` strictly, so this one is checked as a format of its own.
  format[String(loose)] = (text) => loose.test(text);
  return { ...rest, allOf: [...(Array.isArray(rest.allOf) ? rest.allOf : []), { format: String(loose) }] };
}

/** Reads needless backslashes, and Python's and Go's ways to write named groups, anchors and flags. */
function readLoosePattern(pattern: string): RegExp | undefined {
  const [, flags = "", body = ""] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(pattern) ?? [];
  const source = respelled(body);
  // Without the `u` flag, `\p{L}` would silently mean the letter p.
  const hasClasses = /\\p\{/i.test(source);
  return hasClasses ? compilePattern(withHexEscapes(source), `${flags}u`) : compilePattern(source, flags);
}

/** A pattern as the validator can read it, for a place where no format can stand in. */
function strictly(written: string): string {
  const pattern = withoutPosixClasses(written);
  return compilePattern(pattern, "u") ? pattern : withHexEscapes(respelled(pattern));
}

const respelled = (source: string) =>
  source.replace(/\\.|\(\?P<|\(\?P=(\w+)\)/gs, (token, group) =>
    group ? `\\k<${group}>` : (SPELLINGS[token] ?? token),
  );

/** The `u` flag refuses a needless backslash, and a dash after a class as in `[\w-.]`. */
const withHexEscapes = (source: string) =>
  source.replace(/\\([^\w\u0080-\uffff])|(\\[wds])-|\\./gs, (token, sign?: string, set?: string) => {
    if (set) return `${set}\\x2d`;
    return sign ? `\\x${sign.charCodeAt(0).toString(16).padStart(2, "0")}` : token;
  });

/** Go and Rust read `[[:alpha:]]` as a class of letters, where JavaScript reads a list of signs. */
const withoutPosixClasses = (source: string) =>
  source.replace(/\[(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\./gs, (set) =>
    set.replace(/(?!^)\[:(\w+):\]/g, (token, name) => POSIX_CLASSES.get(name) ?? token),
  );

const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: "A-Za-z0-9",
    alpha: "A-Za-z",
    ascii: "\\x00-\\x7f",
    blank: " \\t",
    cntrl: "\\x00-\\x1f\\x7f",
    digit: "0-9",
    graph: "!-~",
    lower: "a-z",
    print: " -~",
    punct: "!-\\x2f:-@\\x5b-`\\x7b-~",
    space: "\\s",
    upper: "A-Z",
    word: "\\w",
    xdigit: "0-9A-Fa-f",
  }),
);

const SPELLINGS: Record<string, string> = { "(?P<": "(?<", "\\A": "^", "\\Z": "$", "\\z": "$" };

/** Keywords whose errors only introduce the errors beneath them. */
const INTRODUCTIONS = /^(properties|items|prefixItems|additionalProperties|patternProperties|\$ref|allOf|anyOf|if)$/;

function toIssues(errors: { keyword: string; instanceLocation: string; error: string }[]): Issue[] {
  const causes = errors.filter(({ keyword }) => !INTRODUCTIONS.test(keyword));
  // The validator also counts a known property as additional once it has failed its own schema.
  const explained = (place: string) =>
    causes.some((one) => one.keyword !== "false" && `${one.instanceLocation}/`.startsWith(`${place}/`));
  return causes
    .filter(({ keyword, instanceLocation }) => keyword !== "false" || !explained(instanceLocation))
    .map(({ keyword, instanceLocation, error }) => {
      const path = instanceLocation.split("/").slice(1).map(decodeURIComponent);
      const missing = keyword === "required" && /"(.*)"/.exec(error)?.[1];
      if (missing) return { path: [...path, missing], message: "is required" };
      const mistyped = keyword === "type" && /^Instance type "(\w+)" is invalid\. Expected (.*)\.$/.exec(error);
      if (mistyped) return { path, message: `expected ${mistyped[2]?.replaceAll('"', "")}, received ${mistyped[1]}` };
      return { path, message: keyword === "false" ? "is not expected" : error.replace(/^Instance /, "") };
    });
}
