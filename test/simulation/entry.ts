// What the simulation uses of the source. The gateway and routines are reached without their processes and files.

export { resolveLimits } from "../../src/core/limits.js";
export { Toolbox } from "../../src/core/toolbox.js";
export * from "../../src/index.js";
export * from "../../src/integrations/chat/index.js";
export { serveConnection } from "../../src/integrations/gateway/connection.js";
export { Gateway } from "../../src/integrations/gateway/gateway.js";
export { decideInJournal } from "../../src/runtime/session/engine.js";
export { routineTool } from "../../src/strategies/routine/index.js";
export * from "../../src/testing.js";
