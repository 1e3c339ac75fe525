// The campaign's client. It pays invoices, every other one twice on purpose, and sends a call again until it succeeds.
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { payments, readLog } from "./judge.mjs";
import { overHttp, overStdio } from "./wire.mjs";

const { transport, args, url, run, log, stop } = JSON.parse(process.argv[2]);
const note = (entry) => appendFileSync(log, `${JSON.stringify(entry)}\n`);
const connect = () =>
  transport === "stdio"
    ? overStdio(args, (gateway) => note({ gateway }))
    : overHttp(url, run, transport === "HTTP 2026");

let connected;
async function call(tool, values) {
  for (; ; await sleep(30)) {
    try {
      connected ??= await connect();
      const result = await connected(tool, values);
      if (!result.isError || result._meta?.["surefoot/earlier"]) return result;
      note({ error: result.content[0].text });
    } catch {
      connected = undefined;
    }
  }
}

const known = new Map(payments(readLog(log)).map((payment) => [payment.reference, payment]));
function record({ invoice, reference }, fromReceipt) {
  known.set(reference, { fromReceipt });
  note({ invoice, reference, fromReceipt });
}

// A client that died may have been sent a reply that it never read. Only the receipt can tell it so.
for (const { status, result } of (await call("receipt", {})).structuredContent.writes) {
  if (status === "ok" && !known.has(result.reference)) record(result, true);
}
do {
  const { structuredContent, _meta } = await call("pay", { invoice: Math.floor((known.size * 2) / 3) });
  const earlier = known.get(structuredContent.reference);
  // The gateway died before it could note that its last reply went out, and says so.
  if (earlier && _meta?.["surefoot/earlier"]) note({ toldTwice: true });
  // The gateway still owed the reply to a payment that only the receipt has shown.
  else if (!earlier?.fromReceipt) record(structuredContent);
} while (!existsSync(stop));
process.exit();
