import { errorMessage, SurefootError } from "../../core/errors.js";

/** How to reach Temporal, and where on it the runs go. */
export type TemporalServer = {
  /** `HOST:PORT` */
  address: string;
  /** "default" by default. */
  namespace?: string;
  /** "surefoot" by default. All workers of one queue must have the same agent and journal. */
  taskQueue?: string;
  /** Turns TLS on as well. */
  apiKey?: string;
  /** As Temporal's own option. Its packages are optional, so no exported type may name theirs. */
  tls?: boolean | object;
};

export function serverOf({ address, namespace = "default", taskQueue = "surefoot", apiKey, tls }: TemporalServer) {
  if (!/^(\[[\da-f:]+\]|[\w.-]+):\d{1,5}$/i.test(address ?? "")) {
    throw new SurefootError("usage", "Temporal's address must be HOST:PORT, such as localhost:7233.");
  }
  return { namespace, taskQueue, connection: { address, apiKey, tls } };
}

/** Temporal's packages are optional peers. */
export async function installed<Package>(loading: Promise<Package>): Promise<Package> {
  try {
    return await loading;
  } catch (cause) {
    const install = "npm install pg @temporalio/client @temporalio/worker @temporalio/workflow @temporalio/activity";
    throw new SurefootError("config", `Temporal needs more packages (${errorMessage(cause)}): ${install}`, { cause });
  }
}

export function temporalFault({ address }: TemporalServer, error: unknown, cure: string): SurefootError {
  if (error instanceof SurefootError) return error;
  // The client wraps what the server said in a general phrase, and the worker in a dump of the whole answer.
  const wrapped = errorMessage(error instanceof Error && error.cause ? error.cause : error);
  const said = /message: "([^"]+)"/.exec(wrapped)?.[1] ?? wrapped;
  return new SurefootError("config", `Temporal at ${address} cannot be used (${said}). ${cure}`, { cause: error });
}

export const CHECK_SERVER = "Check that it runs, and its address and namespace.";
