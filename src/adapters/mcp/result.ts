import type { CallToolResult } from "@modelcontextprotocol/client";
import { canonical, type Json, parseJson, textOf } from "../../core/json.js";
import type { CallOptions, Media } from "../../core/tool.js";
import { longNumbersAsText } from "./numbers.js";

/** A result's `structuredContent`, else its text parsed as JSON, else the text. A model also gets the rest. */
export function valueOfResult(result: CallToolResult, options: Pick<CallOptions, "attach" | "showModel">): Json {
  const parts = result.content.map(readBlock);
  const texts = parts.filter((part) => typeof part === "string");
  const files = parts.filter((part) => typeof part !== "string");
  const structured = result.structuredContent === undefined ? undefined : exactly(result.structuredContent, files);
  if (result.isError) throw new Error(texts.join("\n") || textOf(structured ?? "The tool failed, and gave no reason."));
  for (const file of files) options.attach(file);
  if (structured === undefined) return valueOfText(texts.join("\n"));
  const whole = canonical(structured);
  const news = texts.filter((text) => ![text, valueOfText(text)].some((said) => whole.includes(canonical(said))));
  if (news.join("")) options.showModel?.([...news, textOf(structured)].join("\n"));
  return structured;
}

function valueOfText(text: string): Json {
  // A parse that fails is slow.
  const value = /^\s*[-\d"[{tfn]/.test(text) ? parseJson(text) : undefined;
  // `3.10` may be a version and `1e5` a code, so text is a number only if nothing of it is lost.
  return value === undefined || (typeof value === "number" && String(value) !== text.trim()) ? text : value;
}

function readBlock(block: CallToolResult["content"][number]): string | Media {
  switch (block.type) {
    case "text":
      return block.text;
    case "image":
    case "audio":
      return { mediaType: block.mimeType, data: block.data };
    case "resource_link":
      return `${block.name}: ${block.uri}${block.description ? ` (${block.description})` : ""}`;
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return resource.text;
      const mediaType = resource.mimeType ?? "application/octet-stream";
      if (mediaType.startsWith("text/")) return Buffer.from(resource.blob, "base64").toString();
      return { mediaType, data: resource.blob };
    }
  }
}

/** Servers repeat a file in `structuredContent`, where a model would get it as text. */
function exactly(structured: unknown, files: Media[]): Json {
  const attached = new Set(files.map(({ data }) => data));
  const withoutFiles = (_: string, part: string) => (part && attached.has(part) ? "[attached]" : part);
  return JSON.parse(longNumbersAsText(JSON.stringify(structured, files.length > 0 ? withoutFiles : undefined)));
}
