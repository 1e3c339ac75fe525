import { type EventSourceMessage, EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useRef, useState } from "react";
import type { RunEvent } from "../../../src/core/events";
import type { RunView } from "../../../src/server/views";
import { refresh, request, runPath } from "../api";

/** A busy run has thousands of events a second, and the screen needs only a few redraws. */
const REDRAW_MS = 150;
const RETRY_MS = 1000;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Follows a run's stream from where this first view of it ends, and keeps every view of the run fresh.
 * Gives the words that the model is writing now, and whether the connection is down.
 */
export function useLive({ id, events, reason, fault, queued }: RunView): { writing: string; down: boolean } {
  const [writing, setWriting] = useState("");
  const [down, setDown] = useState(false);
  const path = runPath(id);
  const last = useRef(String(events));
  const state = useRef(JSON.stringify({ running: reason === "running", fault, queued }));

  useEffect(() => {
    const drafts = new Map<string, string>();
    let [stale, drawing] = [false, false];
    let control = new AbortController();

    async function redraw() {
      drawing = true;
      while (stale) {
        stale = false;
        await refresh(path);
        await sleep(REDRAW_MS);
      }
      drawing = false;
    }

    function hear({ event: kind, id, data }: EventSourceMessage) {
      const event: RunEvent = JSON.parse(data);
      if (event.type === "draft")
        drafts.set(event.key, (event.restart ? "" : (drafts.get(event.key) ?? "")) + event.text);
      if (id !== undefined || (kind === "state" && data !== state.current)) stale = true;
      if (kind === "state") state.current = data;
      last.current = id ?? last.current;
      if (event.type === "ask") drafts.delete(event.key);
      if (event.type === "stop") drafts.clear();
      setWriting([...drafts.values()].join("\n\n"));
      if (!drawing) redraw();
    }

    async function follow(signal: AbortSignal) {
      while (!signal.aborted) {
        try {
          const { body } = await request(`${path}/events`, { signal, headers: { "Last-Event-ID": last.current } });
          setDown(false);
          const reader = body
            ?.pipeThrough(new TextDecoderStream())
            .pipeThrough(new EventSourceParserStream())
            .getReader();
          for (let next = await reader?.read(); next?.value; next = await reader?.read()) hear(next.value);
        } catch {
          if (!signal.aborted) setDown(true);
        }
        await sleep(RETRY_MS);
      }
    }

    // A browser opens six connections to a host, so tabs in the background must give theirs up.
    function followWhileVisible() {
      control.abort();
      control = new AbortController();
      drafts.clear();
      if (!document.hidden) follow(control.signal);
    }

    followWhileVisible();
    document.addEventListener("visibilitychange", followWhileVisible);
    return () => {
      control.abort();
      document.removeEventListener("visibilitychange", followWhileVisible);
    };
  }, [path]);

  return { writing, down };
}
