// Starts PostgreSQL and Temporal on loopback for a trial, until Ctrl-C:
//   node scripts/servers.mjs [--data FOLDER] [--postgres-port N] [--temporal-port N]
// A port of 0 takes any free one. The campaign imports this file, to start and crash servers of its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, mkdirSync, openSync, readFileSync, realpathSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

// PostgreSQL will not run as root, so root runs it as nobody, from a folder that nobody can reach.
const root = process.getuid() === 0;
const user = root ? { uid: 65534, gid: 65534, cwd: "/" } : {};
const home = root ? "/var/cache/surefoot" : fileURLToPath(new URL("../.cache", import.meta.url));

/** The folder with both servers' programs. They are installed from conda-forge on first use. */
export function programs() {
  const prefix = resolve(process.env.SUREFOOT_SERVERS ?? join(home, "servers"));
  if (!["postgres", "temporal"].every((name) => existsSync(join(prefix, "bin", name)))) {
    console.error(`Installing PostgreSQL and Temporal from conda-forge into ${prefix}`);
    const create = ["create", "-qy", "-p", prefix, "-c", "conda-forge", "postgresql=18", "temporalio-cli"];
    try {
      execFileSync("micromamba", create, { stdio: ["ignore", 2, 2] });
    } catch (error) {
      throw new Error(`micromamba could not install the servers (${error.message}). See docs/guides/deploy.md.`);
    }
  }
  return join(prefix, "bin");
}

export async function postgresServer(data, wantedPort = 0) {
  const [bin, port, folder] = [programs(), await freePort(wantedPort), resolve(data, "postgres")];
  if (!existsSync(join(folder, "PG_VERSION"))) {
    mkdirSync(folder, { recursive: true });
    if (root) {
      chmodSync(data, 0o755);
      chownSync(folder, user.uid, user.gid);
    }
    const init = ["-D", folder, "-U", "postgres", "--auth=trust", "-E", "UTF8", "--locale=C", "--no-sync"];
    execFileSync(join(bin, "initdb"), init, { ...user, stdio: ["ignore", "ignore", 2] });
  }
  return server({
    address: `postgres://postgres@127.0.0.1:${port}/postgres`,
    command: [join(bin, "postgres"), "-D", folder, "-p", `${port}`, "-h", "127.0.0.1", "-k", ""],
    ready: [join(bin, "pg_isready"), "-h", "127.0.0.1", "-p", `${port}`, "-U", "postgres"],
    log: join(data, "postgres.log"),
    // Its "immediate shutdown": no checkpoint, and recovery from the log at the next start.
    crashSignal: "SIGQUIT",
    user,
  });
}

export async function temporalServer(data, wantedPort = 0, { ui = false } = {}) {
  const [temporal, port] = [join(programs(), "temporal"), await freePort(wantedPort)];
  mkdirSync(data, { recursive: true });
  const address = `127.0.0.1:${port}`;
  const face = ui ? [] : ["--headless"];
  const store = ["--db-filename", join(data, "temporal.db")];
  return server({
    address,
    command: [temporal, "server", "start-dev", "--ip", "127.0.0.1", "--port", `${port}`, ...store, ...face],
    ready: [temporal, "workflow", "count", "--address", address],
    log: join(data, "temporal.log"),
    crashSignal: "SIGKILL",
  });
}

async function server({ address, command, ready, log, crashSignal, user = {} }) {
  let child;
  const alive = () => child.exitCode === null && child.signalCode === null;
  const answers = async () => (await once(spawn(ready[0], ready.slice(1), { stdio: "ignore" }), "exit"))[0] === 0;

  async function start() {
    const output = openSync(log, "a");
    child = spawn(command[0], command.slice(1), { ...user, stdio: ["ignore", output, output] });
    for (const deadline = Date.now() + 120_000; alive() && Date.now() < deadline; ) {
      await sleep(300);
      if (await answers()) return;
    }
    await stop(crashSignal);
    throw new Error(`${command[0]} did not start:\n${readFileSync(log, "utf8").slice(-1000)}`);
  }

  async function stop(signal = "SIGINT") {
    if (!alive()) return;
    child.kill(signal);
    await once(child, "exit");
  }

  await start();
  return { address, pid: () => child.pid, start, stop: () => stop(), crash: () => stop(crashSignal) };
}

async function freePort(wanted) {
  const probe = createServer().listen(wanted, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

async function main() {
  const { values } = parseArgs({
    options: {
      data: { type: "string", default: join(home, "trial") },
      "postgres-port": { type: "string", default: "5433" },
      "temporal-port": { type: "string", default: "7233" },
    },
  });
  const told = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  const servers = [];
  try {
    const port = Number(values["temporal-port"]);
    servers.push(await postgresServer(values.data, Number(values["postgres-port"])));
    servers.push(await temporalServer(values.data, port, { ui: port !== 0 }));
    console.log(`export SUREFOOT_JOURNAL=${servers[0].address}\nexport SUREFOOT_TEMPORAL=${servers[1].address}`);
    if (port !== 0) console.error(`Temporal's own pages are at http://127.0.0.1:${port + 1000}`);
    console.error(`The data is in ${values.data}. Ctrl-C stops both servers.`);
    await told;
  } finally {
    await Promise.all(servers.map((each) => each.stop()));
  }
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  await main().catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
