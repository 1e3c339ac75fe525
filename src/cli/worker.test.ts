import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Client, Connection } from "@temporalio/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { emptySchema, POSTGRES, TEMPORAL, without } from "../adapters/postgres/postgres.fixture.js";

const built = (path: string) => new URL(`../../dist/${path}`, import.meta.url);

const AGENT = `
  import { appendFileSync } from "node:fs";
  import { agent, tool } from "${built("index.js")}";
  const run = (_, { input }) => appendFileSync("rung.txt", input.who);
  export default agent({ tools: [tool({ name: "ring", effect: "write", run })] });`;

/** A folder with a plan, and the command there. */
function desk(env: object) {
  const cwd = mkdtempSync(join(tmpdir(), "surefoot-worker-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  writeFileSync(join(cwd, "plan.md"), "# Ring the bell\n- [ ] Ring\n  - call: ring({})\n");
  function start(...args: string[]) {
    const child = spawn(process.execPath, [fileURLToPath(built("cli/main.js")), ...args, "--json"], {
      cwd,
      env: { ...env },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  }
  async function surefoot(...args: string[]) {
    const child = start(...args);
    const [printed, [exit]] = await Promise.all([text(child.stdout), once(child, "exit")]);
    return { exit, ...JSON.parse(printed) };
  }
  return { cwd, start, surefoot };
}

test("a worker needs an address, and a schedule a plan that can be read", async () => {
  const { cwd, surefoot } = desk({});
  expect(await surefoot("worker")).toMatchObject({
    exit: 2,
    error: { message: expect.stringContaining("--temporal") },
  });
  writeFileSync(join(cwd, "plan.md"), "# Ring\n- [ ] Ring\n  - whn: false\n  - call: ring({})\n");
  const { error } = await surefoot("schedule", "daily", "--plan", "plan.md", "--cron", "@daily");
  expect(error.message).toMatch(/^plan.md:3:/);
});

test.skipIf(without("the command's tests on Temporal", POSTGRES, TEMPORAL))(
  "a sender with no tools submits, approves and schedules runs that a worker carries out",
  async () => {
    const name = randomUUID();
    const env = {
      SUREFOOT_JOURNAL: await emptySchema(),
      SUREFOOT_TEMPORAL: TEMPORAL,
      SUREFOOT_TEMPORAL_TASK_QUEUE: name,
    };
    const [{ surefoot }, far] = [desk(env), desk(env)];
    writeFileSync(join(far.cwd, "surefoot.config.mjs"), AGENT);
    const worker = far.start("worker");
    const rung = () => readFileSync(join(far.cwd, "rung.txt"), "utf8");

    const paused = await surefoot("run", "--plan", "plan.md", "--input", "who=Ann;", "--id", name);
    expect(paused).toMatchObject({ exit: 3, reason: "approval" });
    expect(await surefoot("approve", name)).toMatchObject({ exit: 0, status: "done" });
    expect(rung()).toBe("Ann;");

    const client = new Client({ connection: await Connection.connect({ address: TEMPORAL }) });
    const times = ["--cron", "CRON_TZ=Asia/Tokyo 0 7 1 1 *"];
    expect((await surefoot("schedule", name, "--plan", "plan.md", "--input", "who=Bo;", "--yes", ...times)).exit).toBe(
      0,
    );
    onTestFinished(() =>
      client.schedule
        .getHandle(name)
        .delete()
        .finally(() => client.connection.close()),
    );
    await client.schedule.getHandle(name).trigger();
    await vi.waitFor(() => expect(rung()).toBe("Ann;Bo;"), { timeout: 60_000 });

    worker.kill("SIGTERM");
    expect(await once(worker, "exit")).toEqual([0, null]);
    expect((await surefoot("runs")).runs).toMatchObject([{ goal: "Ring the bell" }, { id: name, status: "done" }]);
  },
  240_000,
);
