export { type TemporalAgent, type TemporalOptions, temporal } from "./client.js";
export { type WorkerOptions, worker } from "./worker.js";
