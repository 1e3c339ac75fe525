import { useEffect, useState } from "react";
import useSWR from "swr";
import type { CheckView } from "../../../src/server/views";
import { send } from "../api";
import { type Options, parseOptions } from "../runs/options";

const QUIET_MS = 200;

export type Checked = ReturnType<typeof useCheck>;

/**
 * The checker's latest report on a plan, as it would start in a run under review, or with the options of a new one.
 * It is `current` once it speaks of this very text and these options.
 */
export function useCheck(text: string | undefined, start: { run: string } | Options) {
  const asked = text === undefined ? null : JSON.stringify([text, start]);
  const [settled, setSettled] = useState(asked);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(asked), QUIET_MS);
    return () => clearTimeout(timer);
  }, [asked]);
  const { data, error } = useSWR(settled, check, { keepPreviousData: true });
  const report = asked === null ? undefined : data;
  const current = report?.asked === asked;
  return { report, error: error as Error | undefined, current, sound: current && report?.problems.length === 0 };
}

async function check(asked: string) {
  const [text, start]: [string, { run: string } | Options] = JSON.parse(asked);
  const { input, require } = "run" in start ? {} : parseOptions(start);
  const run = "run" in start ? start.run : undefined;
  return { asked, ...(await send<CheckView>("POST", "/check", { text, run, input, require })) };
}
