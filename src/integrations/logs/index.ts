// Judges conversations that other agents had, by the gate's own rules. It calls no tool and no model.
export { readLogs } from "./files.js";
export { readRun } from "./journal.js";
export { judge } from "./judge.js";
export { LogPolicy } from "./policy.js";
