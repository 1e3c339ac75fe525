// A program that is started through `npx` or a shell is a tree of processes, and all of it must end with us.
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import crossSpawn from "cross-spawn";

export type ProcessGroup = {
  child: ChildProcess;
  /** Ends the program and all that it started: politely, and after a second by force. */
  end(): Promise<void>;
};

/**
 * Waits for its input to close, then ends the group. The system closes that pipe however we die, so this needs no
 * signal handler in the host's process, and holds after SIGKILL too.
 */
const KEEPER = `read _
kill -s TERM -- "-$1" || exit
for n in 1 2 3 4 5 6 7 8 9 10; do kill -s 0 -- "-$1" || exit; sleep 0.1; done
kill -s KILL -- "-$1"`;

/** Rejects if the program cannot be started. */
export async function startGroup(command: string, args: string[], options: SpawnOptions): Promise<ProcessGroup> {
  const isWindows = process.platform === "win32";
  const child = crossSpawn(command, args, { ...options, detached: !isWindows, windowsHide: true });
  if (child.pid === undefined) await once(child, "spawn");
  const pid = String(child.pid);
  if (isWindows) {
    return { child, end: () => ended(spawn("taskkill", ["/pid", pid, "/T", "/F"], { stdio: "ignore" })) };
  }
  const keeper = spawn("/bin/sh", ["-c", KEEPER, "sh", pid], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  const gone = ended(keeper);
  keeper.stdin.on("error", () => {});
  return {
    child,
    async end() {
      keeper.stdin.end();
      await gone;
      child.kill("SIGKILL"); // For a system with no shell.
    },
  };
}

function ended(helper: ChildProcess): Promise<void> {
  return new Promise((resolve) => helper.once("exit", () => resolve()).once("error", () => resolve()));
}
