import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { headOf, journalContract, record, said } from "../../core/journal.fixture.js";
import { alone, HOLD, isKeptWaiting, lock, locksContract, startProcess } from "../locks.fixture.js";
import { type PostgresOptions, postgres } from "./index.js";
import { emptySchema, POSTGRES, sql, without } from "./postgres.fixture.js";

function open(url: string, options?: PostgresOptions) {
  const journal = postgres(url, options);
  onTestFinished(() => journal.close());
  return journal;
}

const soon = <T>(check: () => Promise<T>) => vi.waitFor(check, { timeout: 60_000 });

/** A wire to the server that a test can cut. */
async function wire(url: string) {
  const target = new URL(url);
  const sockets = new Set<Socket>();
  const state = { down: false, loseAnswerTo: "" };
  const proxy = createServer((near) => {
    if (state.down) return void near.destroy();
    const far = connect(Number(target.port), target.hostname);
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.on("data", (data) => {
      if (!state.loseAnswerTo || !data.includes(state.loseAnswerTo)) return;
      state.loseAnswerTo = "";
      far.unpipe(near).once("data", () => near.destroy());
      far.resume();
    });
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => void proxy.close());
  const through = Object.assign(new URL(url), { host: `127.0.0.1:${(proxy.address() as AddressInfo).port}` });
  const cut = () => {
    state.down = true;
    for (const socket of sockets) socket.destroy();
  };
  return Object.assign(state, { url: through.href, cut });
}

/** Another process that owns the run "r", and appends once more when it reads a line. */
async function ownerElsewhere(url: string, silenceSeconds: number) {
  const source = `
    import { postgres } from "${new URL("../../../dist/adapters/postgres/index.js", import.meta.url)}";
    const owner = await postgres(${JSON.stringify(url)}, { silenceSeconds: ${silenceSeconds} }).own("r");
    await owner.append([${JSON.stringify(said("first"))}], { flush: true });
    console.error("ready");
    for await (const _ of process.stdin) await owner.append([{}], { flush: true }).catch((e) => console.log(e.code));`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", source]);
  onTestFinished(() => void child.kill("SIGKILL"));
  expect(String(await once(child.stderr, "data"))).toBe("ready\n");
  return child;
}

test("a wrong URL is refused without being shown", () => {
  for (const url of ["postgres://me:hunter/2@host/db", "mysql://me:hunter@host/db", ""]) {
    expect(() => postgres(url)).toThrow(/is not of the form postgres:/);
    expect(() => postgres(url)).not.toThrow(/hunter/);
  }
});

test("a server that hangs up is named, without the password", async () => {
  const dead = await wire("postgres://me:hunter2@127.0.0.1:1/db");
  dead.cut();
  const journal = open(dead.url);
  for (const attempt of [() => journal.read("r"), () => journal.own("r")]) {
    const error = await attempt().catch((thrown) => thrown);
    expect(error).toMatchObject({
      code: "journal",
      message: expect.stringMatching(/127.0.0.1:\d+\/db cannot be reached/),
    });
    expect(error.stack).not.toContain("hunter2");
  }
});

describe.skipIf(without("the tests of the PostgreSQL journal", POSTGRES))("on a real server", () => {
  journalContract(async () => postgres(await emptySchema()));
  locksContract("postgres", postgres, emptySchema);

  test("a frozen holder loses its locks", async () => {
    const url = await emptySchema();
    const child = await startProcess("postgres", [url, { silenceSeconds: 2 }], HOLD);
    const journal = open(url);
    await isKeptWaiting(journal, [alone("a")]);
    child.kill("SIGSTOP");
    await lock(journal, [alone("a")]);
  });

  describe("when the connection is lost between a check and its intent", () => {
    async function lose() {
      const url = await emptySchema();
      const link = await wire(url);
      const journal = open(link.url);
      const [owner, bystander] = [await journal.own("r"), await journal.own("bystander")];
      const release = await lock(journal, [alone("a")], 30_000, "r");
      link.cut();
      link.down = false;
      await (await lock(open(url), [alone("a")]))();
      return { journal, owner, bystander, release };
    }

    test("the intent is refused, even once the process has connected again", async () => {
      const { journal, owner } = await lose();
      await lock(journal, [alone("b")], 30_000, "r");
      await expect(owner.append([said("intent")], { flush: true })).rejects.toThrow(/lost its locks/);
      expect(await journal.read("r")).toEqual([]);
    });

    test("a write in flight can still record its result, and the next one can start", async () => {
      const { journal, owner, release } = await lose();
      await owner.append([said("result")], { flush: false });
      await release();
      await lock(journal, [alone("a")], 30_000, "r");
      await owner.append([said("intent")], { flush: true });
      expect(await journal.read("r")).toHaveLength(2);
    });

    test("other runs of the process go on", async () => {
      const { journal, bystander } = await lose();
      await bystander.append([said("intent")], { flush: true });
      expect(await journal.read("bystander")).toHaveLength(1);
    });
  });

  test("a request that waits through an outage takes all of its locks again", async () => {
    const url = await emptySchema();
    const link = await wire(url);
    const [journal, other] = [open(link.url), open(url)];
    const release = await lock(other, [alone("b")]);
    const waiting = lock(journal, [alone("a"), alone("b")]);
    await soon(() =>
      lock(other, [alone("a")], 300).then(
        (free) => Promise.reject(free()),
        () => {},
      ),
    );
    link.cut();
    await release();
    link.down = false;
    await waiting;
    await isKeptWaiting(other, [alone("a")]);
  });

  test("a run whose last batch is gone is refused, and not replayed short", async () => {
    const url = await emptySchema();
    const journal = open(url);
    await record(journal, headOf("r"));
    await record(journal, headOf("r"));
    await sql(url, "DELETE FROM surefoot_batches WHERE total = 2");
    await expect(journal.read("r")).rejects.toThrow(/has lost events/);
  });

  test("processes that start together make the tables once, and one of them gets the run", async () => {
    const url = await emptySchema();
    const tries = await Promise.allSettled([1, 2, 3, 4].map(() => open(url).own("r")));
    expect(
      tries
        .map((each) => ("reason" in each ? each.reason.code : "won"))
        .sort()
        .join(),
    ).toBe("busy,busy,busy,won");
  });

  test("a killed owner's run is free with no lease to wait out", async () => {
    const url = await emptySchema();
    const child = await ownerElsewhere(url, 3600);
    const journal = open(url);
    expect(await journal.isOwned("r")).toBe(true);
    child.kill("SIGKILL");
    await soon(() => record(journal, headOf("r")));
    expect(await journal.read("r")).toEqual([said("first"), said("hello")]);
  });

  test("a frozen owner loses its run, and can append nothing when it thaws", async () => {
    const url = await emptySchema();
    const child = await ownerElsewhere(url, 0.5);
    child.kill("SIGSTOP");
    const journal = open(url);
    await soon(() => journal.own("r"));
    child.kill("SIGCONT");
    child.stdin.end("go\n");
    expect(await text(child.stdout)).toBe("busy\n");
    expect(await journal.read("r")).toEqual([said("first")]);
  });

  test("an append whose answer was lost is recorded once", async () => {
    const link = await wire(await emptySchema());
    const journal = open(link.url);
    const owner = await journal.own("r");
    await owner.append([said("first")], { flush: true });
    link.loseAnswerTo = "second";
    await owner.append([said("second")], { flush: true });
    expect(link.loseAnswerTo).toBe("");
    await owner.append([said("third")], { flush: true });
    expect(await journal.read("r")).toEqual(["first", "second", "third"].map(said));
  });

  test("after an outage an owner has the runs that it kept, and not those that it released", async () => {
    const url = await emptySchema();
    const link = await wire(url);
    const [journal, other] = [open(link.url, { silenceSeconds: 2 }), open(url)];
    const [kept, released] = [await journal.own("kept"), await journal.own("released")];
    link.cut();
    const appended = kept.append([said("waited")], { flush: true });
    await released.release();
    await soon(async () => expect(await other.isOwned("kept")).toBe(false));
    link.down = false;
    await appended;
    await soon(async () =>
      expect([await other.isOwned("kept"), await other.isOwned("released")]).toEqual([true, false]),
    );
    expect(await other.read("kept")).toEqual([said("waited")]);
  });

  test("a newer format, a missing database and a read-only server are each named", async () => {
    const url = await emptySchema();
    await open(url).read("r");
    const readOnly = new URL(url);
    readOnly.searchParams.set("options", `${readOnly.searchParams.get("options")} -cdefault_transaction_read_only=on`);
    await expect(open(readOnly.href).own("r")).rejects.toThrow(/is read-only.*primary/);
    await sql(url, "UPDATE surefoot_format SET version = 99");
    await expect(open(url).read("r")).rejects.toThrow(/has format 99.*Upgrade/);
    await expect(open(new URL("/missing", url).href).read("r")).rejects.toThrow(/has no such database/);
  });
});
