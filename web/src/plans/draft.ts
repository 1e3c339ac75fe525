import { useEffect, useState } from "react";
import useSWR from "swr";
import type { CheckView } from "../../../src/server/views";
import { send } from "../api";

const QUIET_MS = 200;

/** An edit that outlives a reload or a look at another view, for as long as the tab is open. */
export function useDraft<Draft>(name: string, saved: Draft): [Draft, (draft: Draft | undefined) => void] {
  const key = `surefoot.draft ${name}`;
  const [draft, setDraft] = useState<Draft | undefined>(() => JSON.parse(sessionStorage.getItem(key) ?? "null"));
  return [
    draft ?? saved,
    (next) => {
      setDraft(next);
      if (next === undefined) sessionStorage.removeItem(key);
      else sessionStorage.setItem(key, JSON.stringify(next));
    },
  ];
}

export type Checked = ReturnType<typeof useCheck>;

/** The checker's latest report. It is `current` once it speaks of this very text. */
export function useCheck(text: string, run?: string) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), QUIET_MS);
    return () => clearTimeout(timer);
  }, [text]);
  const check = async () => ({ text: settled, ...(await send<CheckView>("POST", "/check", { text: settled, run })) });
  const { data: report, error } = useSWR(["check", run, settled], check, { keepPreviousData: true });
  const current = report?.text === text;
  return { report, error: error as Error | undefined, current, sound: current && report.problems.length === 0 };
}
