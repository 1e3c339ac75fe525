// A run's events as server-sent events. They come from the journal, so it does not matter which process owns the run.
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import type { Journal } from "../core/journal.js";
import type { Jobs } from "./jobs.js";

const POLL_MS = 100;
/** Drafts are not kept, so a reader that falls this far behind only loses the oldest. */
const MAX_UNSENT = 10_000;

export function streamRun(c: Context, journal: Journal, jobs: Jobs, id: string, after: number): Response {
  return streamSSE(c, async (stream) => {
    let [sent, state] = [after, ""];
    const unsent: string[] = [];
    const frame = (event: string, data: unknown) => `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
    const stopListening = jobs.listen(id, (event) => {
      if (event.type !== "draft" && event.type !== "progress") return;
      if (unsent.push(frame(event.type, event)) > MAX_UNSENT) unsent.shift();
    });
    try {
      while (!stream.aborted) {
        // An owner that dies writes no event, so the stream says when a run gains or loses one.
        const now = frame("state", { running: await journal.isOwned(id), ...jobs.status(id) });
        const events = await journal.read(id, sent);
        const frames = [
          ...unsent.splice(0),
          ...events.map((event) => `id: ${++sent}\ndata: ${JSON.stringify(event)}\n\n`),
        ];
        if (now !== state) frames.push(now);
        state = now;
        if (frames.length > 0) await stream.write(frames.join(""));
        await sleep(POLL_MS);
      }
    } catch {
      // The stream ends, and the reader's next request gets the fault with a status.
    } finally {
      stopListening();
    }
  });
}
