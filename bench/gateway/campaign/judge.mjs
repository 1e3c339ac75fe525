// Compares what the bank did with what the payer was told. It knows nothing of the journal.
import { existsSync, readFileSync } from "node:fs";

export const readLog = (file) =>
  existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1).map(JSON.parse) : [];

export const payments = (log) => log.filter(({ reference }) => reference);

export function judge(bank, payer) {
  const name = ({ invoice, reference }) => `${invoice} ${reference}`;
  const unreported = new Set(payments(bank).map(name));
  // A payment that is reported twice hides one that was never made.
  const falselyReported = payments(payer).filter((payment) => !unreported.delete(name(payment))).length;
  return { writes: payments(bank).length, repeated: unreported.size, falselyReported };
}
