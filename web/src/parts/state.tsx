import {
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleMinus,
  CirclePause,
  CircleStop,
  CircleX,
  LoaderCircle,
  type LucideIcon,
  Undo2,
} from "lucide-react";
import type { Reason, Status } from "../../../src/core/outcome";
import type { State } from "../../../src/server/views";

/** Each state has its own shape and word, so that colour is never the only sign. */
export const STATES: Record<State, { Icon: LucideIcon; word: string }> = {
  todo: { Icon: Circle, word: "Not run" },
  running: { Icon: LoaderCircle, word: "Running" },
  waiting: { Icon: CirclePause, word: "Waiting" },
  done: { Icon: CircleCheck, word: "Done" },
  skipped: { Icon: CircleMinus, word: "Skipped" },
  failed: { Icon: CircleX, word: "Failed" },
  refused: { Icon: Ban, word: "Refused" },
  uncertain: { Icon: CircleHelp, word: "Uncertain" },
  undone: { Icon: Undo2, word: "Undone" },
  stopped: { Icon: CircleStop, word: "Stopped" },
  possible: { Icon: CircleDashed, word: "Undetermined" },
};

export function StateIcon({ state, size = 18 }: { state: State; size?: number }) {
  const { Icon, word } = STATES[state];
  return <Icon className="state" data-state={state} size={size} role="img" aria-label={word} />;
}

export function Badge({ state, children }: { state: State; children?: string }) {
  const { Icon, word } = STATES[state];
  return (
    <span className="badge" data-state={state}>
      <Icon size={14} /> {children ?? word}
    </span>
  );
}

const REASONS: Record<Reason, [State, string]> = {
  running: ["running", "Running"],
  approval: ["waiting", "Needs approval"],
  review: ["waiting", "Needs review"],
  question: ["waiting", "Has a question"],
  uncertain: ["uncertain", "Uncertain write"],
  unverified: ["failed", "Unverified"],
  conceded: ["failed", "Conceded"],
  stuck: ["failed", "Stuck"],
  limit: ["failed", "Hit a limit"],
  failed: ["failed", "Failed"],
  invalid: ["failed", "Invalid"],
  unsolvable: ["failed", "Unsolvable"],
  model: ["failed", "Model failed"],
  cancelled: ["stopped", "Cancelled"],
  interrupted: ["stopped", "Interrupted"],
};

export function RunBadge({
  status,
  reason,
  unaudited,
}: {
  status: Status;
  reason: Reason | null;
  unaudited?: boolean;
}) {
  if (unaudited) return <Badge state="todo">Not audited</Badge>;
  if (status === "done" || reason === null) return <Badge state={status === "done" ? "done" : "stopped"} />;
  const [state, word] = REASONS[reason];
  return <Badge state={state}>{word}</Badge>;
}
