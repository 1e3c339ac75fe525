import type { LessonRule } from "../core/lessons.js";
import { showCall } from "../core/show.js";

export function showRule(rule: LessonRule): string {
  return rule.kind === "never" ? `never ${showCall(rule)}` : `${rule.tool} only after ${rule.first}`;
}
