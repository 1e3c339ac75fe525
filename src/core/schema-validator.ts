// Checks values against a JSON Schema as servers really write them. An odd schema refuses a value, and never throws.
import { format, Validator } from "@cfworker/json-schema";
import { errorMessage } from "./errors.js";
import type { JsonObject } from "./json.js";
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
  const source = body.replace(/\\.|\(\?P<|\(\?P=(\w+)\)/gs, (token, group) =>
    group ? `\\k<${group}>` : (SPELLINGS[token] ?? token),
  );
  // Without the `u` flag, `\p{L}` would silently mean the letter p.
  const hasClasses = /\\p\{/i.test(source);
  const escaped = source.replace(/\\([^\w\u0080-\uffff])|\\./gs, (token, sign?: string) =>
    sign ? `\\x${sign.charCodeAt(0).toString(16).padStart(2, "0")}` : token,
  );
  return hasClasses ? compilePattern(escaped, `${flags}u`) : compilePattern(source, flags);
}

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
