import { spawnSync } from "node:child_process";

/** A process that has ended but was never collected, as in a container with no init, is not alive. */
export function isAlive(pid: number): boolean {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());
}
