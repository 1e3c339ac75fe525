import type { PendingView, ProjectView } from "../../../src/server/views";
import { useApi } from "../api";
import { useDraft } from "../drafts";

/** The field for the name of whoever decides, if the request or the config demands one. `by` gives what to send. */
export function useName(request: PendingView | undefined) {
  const project = useApi<ProjectView>("/project");
  const [name = "", setName] = useDraft<string>("name");
  const isNeeded = request?.kind !== "question" && (request?.requireName || project.data?.requireName);
  const field = isNeeded && (
    <label className="field by">
      Your name, for the journal
      <input autoComplete="name" maxLength={200} value={name} onChange={({ target }) => setName(target.value)} />
    </label>
  );
  return { field, by: isNeeded ? name : undefined };
}
