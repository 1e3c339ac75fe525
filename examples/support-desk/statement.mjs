// What was paid in a turn. It is written from the journal, so it is true whatever the model claims.
import { dollars } from "./page/dollars.js";

export function statement({ writes, status, reason }) {
  const sentences = writes.map(describe);
  const hasEnded = status !== "paused" && reason !== "running";
  const mayHavePaid = writes.some(({ status }) => status === "done" || status === "uncertain");
  if (hasEnded && !mayHavePaid) sentences.push("Nothing was refunded in this turn.");
  return sentences.join("\n");
}

function describe({ status, args: { id, amount }, asked }) {
  // A refused call may have any arguments at all.
  const refund = typeof amount === "number" && id ? `refund of ${dollars(amount)} for order ${id}` : "refund";
  const change = asked ? `A supervisor changed the amount from ${dollars(asked.amount)}. ` : "";
  if (status === "done") return `${change}${dollars(amount)} was refunded for order ${id}.`;
  if (status === "denied") return `A supervisor declined the ${refund}.`;
  if (status === "uncertain") return `It is not yet known whether the ${refund} went through.`;
  return `${change}The ${refund} could not be made.`;
}
