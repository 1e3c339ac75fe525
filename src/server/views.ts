// What the HTTP API sends. The browser app imports these types, and docs/reference/web.md describes them.
import type { LanguageModelV3Message } from "@ai-sdk/provider";
import type { Report } from "../core/problem.js";
import type { GraphView } from "../views/types.js";

export type { Paged } from "../views/paging.js";
export type * from "../views/types.js";

export type ToolView = { name: string; description: string; writes: boolean; input: string; required: string[] };

export type ProjectView = { name: string; strategies: string[]; requireName: boolean };

export type PageView = { messages: LanguageModelV3Message[]; tools: string[] };

/** `inputs` names the inputs that the plan cannot do without. */
export type CheckView = Report & { graph: GraphView; inputs: string[] };

export type PlanFile = { path: string; goal: string };

export type PlanList = { items: PlanFile[]; others: PlanFile[] };

/** `version` names the file's content, so that a save cannot overwrite a change made elsewhere. */
export type PlanText = { path: string; text: string; version: string };
