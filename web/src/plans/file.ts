// A plan's file on disk, and the edit of it that is not yet saved.
import { useEffect, useEffectEvent, useState } from "react";
import { mutate } from "swr";
import type { PlanText } from "../../../src/server/views";
import { query, send, useAction, useApi } from "../api";
import { readDraft, useDraft, writeDraft } from "../drafts";
import { replaceRoute } from "../route";

/** A plan's draft is named by this and its path, which is empty for a new plan. */
export const PLAN_DRAFT = "plan ";

const BLANK: PlanText = { path: "plan.md", text: "# The goal\n\n- [ ] The first step\n", version: "" };

export const editorPath = (path: string) => `/plans/edit${query({ path })}`;

const filePath = (path: string) => `/plan${query({ path })}`;

/** The file as it is on disk, watched for changes. `missing` says that there is none. */
export function usePlanFile(path: string) {
  const { data, error, mutate: reload } = useApi<PlanText>(path ? filePath(path) : null, { refreshInterval: 2000 });
  const missing = error?.status === 404;
  const file = missing ? undefined : data;

  /** A run must start from the text that the user sees, and that must be the file's. */
  async function assertFresh(): Promise<void> {
    if ((await reload())?.version === file?.version) return;
    throw new Error(`“${path}” has just changed on disk. Look at the new text, and run it again.`);
  }
  return { file, error, missing, assertFresh };
}

export function usePlanEdit(path: string) {
  const disk = usePlanFile(path);
  const file = path ? disk.file : BLANK;
  const [draft, setDraft] = useDraft<PlanText>(PLAN_DRAFT + path);
  const plan = draft ?? file;
  const { act, busy, error } = useAction();
  const [wanted, setWanted] = useState(false);

  function change(changes: Partial<PlanText>) {
    const next = { ...plan, ...changes };
    setDraft(next.text === file?.text && next.path === file?.path ? undefined : (next as PlanText));
  }

  const write = useEffectEvent(async () => {
    const saved = await send<PlanText>("PUT", "/plan", plan).catch(async (failure) => {
      await mutate(filePath(path));
      throw failure;
    });
    await mutate(filePath(saved.path), saved, { revalidate: false });
    // What was typed while the save was under way is an edit of the version that was just saved.
    const { text } = readDraft<PlanText>(PLAN_DRAFT + path) ?? file ?? saved;
    setDraft(undefined);
    writeDraft(PLAN_DRAFT + saved.path, text === saved.text ? undefined : { ...saved, text });
    if (saved.path !== path && location.hash === `#${editorPath(path)}`) replaceRoute(editorPath(saved.path));
  });

  // A save that is asked for during another one follows it.
  useEffect(() => {
    if (!wanted || busy) return;
    setWanted(false);
    act(write);
  }, [wanted, busy, act]);

  return {
    disk,
    plan,
    change,
    busy,
    error,
    act,
    changed: draft !== undefined,
    /** The file's text, if it has changed since the draft was begun. */
    theirs: !busy && draft?.version && file && draft.version !== file.version ? file : undefined,
    discard: () => setDraft(undefined),
    save: () => setWanted(true),
  };
}
