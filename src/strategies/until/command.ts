// The user's command that judges a trial. It runs as it was written: nothing is ever put into it.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { startGroup } from "../../core/process-group.js";
import { hiding } from "../../core/secrets.js";

/** Characters that are held of the output's start, and of its end. */
const HELD = 32_000;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;

/** `failure` says how the command ended, unless that was with 0. All that it started is ended with it. */
export async function runCommand(command: string, cwd: string | undefined, signal: AbortSignal) {
  const { child, end } = await startGroup(command, [], { shell: true, cwd, stdio: ["ignore", "pipe", "pipe"] });
  let [head, tail] = ["", ""];
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      if (head.length < HELD) head += text;
      else tail = (tail + text).slice(-HELD);
    });
  }
  const drained = new Promise((resolve) => child.once("close", resolve));
  const [code, killedBy] = await once(child, "exit", { signal }).catch(() => []);
  await end();
  // A daemon that left the group may hold the pipes open for ever.
  await Promise.race([drained, sleep(1000, null, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();

  const hide = hiding(Object.entries(process.env).map(([name, value]) => (SECRET_NAME.test(name) ? value : "")));
  const failure = code === 0 ? undefined : killedBy ? `was ended by ${killedBy}` : `exited with ${code}`;
  return { failure, output: hide(stripVTControlCharacters(head + tail)).trim() };
}
