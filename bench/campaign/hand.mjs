// One worker of a fleet.
import { DefaultLogger, Runtime } from "@temporalio/worker";
import { postgres } from "../../dist/adapters/postgres/index.js";
import { worker } from "../../dist/adapters/temporal/index.js";
import { shelver } from "./jobs.mjs";
import { witnessed } from "./record.mjs";
import { removeFence, withoutLocks } from "./sabotage.mjs";

const { url, address, record, codePath, heartbeatSeconds, concurrency, waitMs, without } = JSON.parse(process.argv[2]);
if (without === "fence") await removeFence();
Runtime.install({ logger: new DefaultLogger("WARN") });

process.on("message", () => {
  globalThis.gc();
  const { user, system } = process.cpuUsage();
  process.send({ ...process.memoryUsage(), cpuMs: (user + system) / 1000 });
});
process.on("disconnect", () => process.exit());

const journal = witnessed(postgres(url, { silenceSeconds: heartbeatSeconds }), record);
const agent = shelver({ journal: without === "locks" ? withoutLocks(journal) : journal, record, waitMs });
await worker({
  agent,
  address,
  concurrency,
  tuning: { workflowBundle: { codePath } },
  onReady: () => process.send({}),
});
process.exit();
