// Everything here is a promise to users, so add to it deliberately.
export { type Agent, type AgentOptions, agent } from "./agent.js";
export { withContracts } from "./config/contracts.js";
export { SurefootError, UncertainError } from "./core/errors.js";
export type { JournalEvent, RunEvent } from "./core/events.js";
export type { Journal } from "./core/journal.js";
export type { Json } from "./core/json.js";
export type { Limits } from "./core/limits.js";
export type { Model } from "./core/model.js";
export type { Outcome, Pending } from "./core/outcome.js";
export type { Problem, Report } from "./core/problem.js";
export { type CallOptions, type Contract, type Probe, type Tool, tool } from "./core/tool.js";
export type { Ending } from "./runtime/ending.js";
export type { Strategy } from "./runtime/run.js";
export type { RunOptions } from "./runtime/runner.js";
export { react } from "./strategies/react.js";
export { reflect } from "./strategies/reflect.js";
export { until } from "./strategies/until.js";
export { verify } from "./strategies/verify.js";
