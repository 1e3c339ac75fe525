import type { CallToolResult } from "@modelcontextprotocol/client";
import { type Json, parseJson, textOf, toJson } from "../../core/json.js";
import type { Media } from "../../core/tool.js";

/** A result's `structuredContent`, else its text parsed as JSON, else the text. Files go to `attach`. */
export function valueOfResult(result: CallToolResult, attach: (media: Media) => void): Json {
  const parts = (result.content ?? []).map(partOf);
  const text = parts.filter((part) => typeof part === "string").join("\n");
  const files = parts.filter((part) => typeof part !== "string");
  const structured = result.structuredContent === undefined ? undefined : toJson(result.structuredContent);
  if (result.isError) throw new Error(text || textOf(structured ?? "The tool failed, and gave no reason."));
  for (const file of files) attach(file);
  if (structured !== undefined) return files.length > 0 ? without(files, structured) : structured;
  const value = parseJson(text);
  // A long run of digits is an id, which a number would round.
  const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return value === undefined || isRounded ? text : value;
}

function partOf(block: CallToolResult["content"][number]): string | Media {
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
function without(files: Media[], value: Json): Json {
  const attached = new Set(files.map(({ data }) => data));
  return JSON.parse(JSON.stringify(value, (_, part) => (part && attached.has(part) ? "[attached]" : part)));
}
