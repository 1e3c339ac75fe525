// How the CLI reaches Temporal.
import { Option } from "commander";
import type { TemporalAgent } from "../adapters/temporal/index.js";
import type { TemporalServer } from "../adapters/temporal/server.js";
import { SurefootError } from "../core/errors.js";
import type { Journal } from "../core/journal.js";

export type TemporalFlags = { temporal?: string };

export const addressOption = () => new Option("--temporal <address>", "Temporal's HOST:PORT").env("SUREFOOT_TEMPORAL");

/** All but the address comes from the environment, which senders and workers can share. */
export function serverOf({ temporal: address }: TemporalFlags): TemporalServer {
  if (!address) {
    throw new SurefootError("usage", "Name the Temporal server with --temporal HOST:PORT, or in SUREFOOT_TEMPORAL.");
  }
  const setting = (name: string) => process.env[`SUREFOOT_TEMPORAL_${name}`] || undefined;
  return { address, namespace: setting("NAMESPACE"), taskQueue: setting("TASK_QUEUE"), apiKey: setting("API_KEY") };
}

/** The verbs of a runner, with the work done by workers and followed through the journal. */
export async function throughTemporal(journal: Journal, flags: TemporalFlags): Promise<TemporalAgent> {
  const { temporal } = await import("../adapters/temporal/index.js");
  return temporal({ ...serverOf(flags), journal });
}
