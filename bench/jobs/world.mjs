// A job's world on disk: a folder that may be a git repository, a knowledge graph and a shop.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";

export const placesIn = (folder) => ({
  files: join(folder, "files"),
  graph: join(folder, "memory.jsonl"),
  shop: join(folder, "shop.json"),
});

const git = (cwd, args, env) =>
  execFileSync("git", args, { cwd, encoding: "utf8", env: { ...process.env, ...env }, stdio: "pipe" });
const splitLines = (text) => text.split("\n").filter(Boolean);

function writeFiles(root, files = {}) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(path.endsWith("/") ? join(root, path) : dirname(join(root, path)), { recursive: true });
    if (!path.endsWith("/")) writeFileSync(join(root, path), text);
  }
}

function writeHistory(root, commits, head) {
  git(root, ["init", "-q", "-b", "main"]);
  const config = { "user.name": "Dev", "user.email": "dev@example.com", "commit.gpgsign": "false" };
  for (const pair of Object.entries(config)) git(root, ["config", ...pair]);
  for (const { message, files, branch, date = "2025-03-01" } of commits) {
    if (branch) git(root, ["checkout", "-q", "-b", branch, "main"]);
    writeFiles(root, files);
    git(root, ["add", "."]);
    const at = `${date}T12:00:00Z`;
    git(root, ["commit", "-q", "-m", message], { GIT_AUTHOR_DATE: at, GIT_COMMITTER_DATE: at });
  }
  git(root, ["checkout", "-q", head]);
}

/** Replaces what `folder` held of an earlier world. `files` are written after the commits, so they are uncommitted. */
export function writeWorld(folder, { files, commits, head = "main", graph, shop }) {
  const places = placesIn(folder);
  for (const place of Object.values(places)) rmSync(place, { recursive: true, force: true });
  mkdirSync(places.files, { recursive: true });
  if (commits) writeHistory(places.files, commits, head);
  writeFiles(places.files, files);
  const records = [
    ...(graph?.entities ?? []).map((entity) => ({ type: "entity", ...entity })),
    ...(graph?.relations ?? []).map((relation) => ({ type: "relation", ...relation })),
  ];
  writeFileSync(places.graph, records.map((record) => JSON.stringify(record)).join("\n"));
  if (shop) writeFileSync(places.shop, JSON.stringify(shop));
}

function readFiles(root) {
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith(".git/"));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), "utf8").trimEnd()]));
}

function readHistory(root) {
  const branches = splitLines(git(root, ["branch", "--format=%(HEAD)%(refname:short)"]));
  const logOf = (branch) => splitLines(git(root, ["log", "--format=%s", "--name-only", branch.slice(1), "--"]));
  return {
    logs: branches.map((branch) => [branch, logOf(branch)]),
    staged: git(root, ["diff", "--cached", "--name-only"]),
  };
}

function readGraph(file) {
  const records = splitLines(readFileSync(file, "utf8")).map((line) => JSON.parse(line));
  return records
    .map(({ name, entityType, observations, from, relationType, to }) =>
      JSON.stringify(name ? [name, entityType, observations.toSorted()] : [from, relationType, to]),
    )
    .sort();
}

/** All that a job is judged by. The order of a graph's records and the white space that ends a file do not count. */
export function readWorld(folder) {
  const places = placesIn(folder);
  return {
    files: readFiles(places.files),
    history: existsSync(join(places.files, ".git")) ? readHistory(places.files) : null,
    graph: readGraph(places.graph),
    shop: existsSync(places.shop) ? JSON.parse(readFileSync(places.shop, "utf8")) : null,
  };
}

/** The parts of the world in `folder` that differ from the one described. */
export function findDifferences(folder, described) {
  const expected = join(folder, "expected");
  writeWorld(expected, described);
  const [found, wanted] = [readWorld(folder), readWorld(expected)];
  return Object.keys(wanted).filter((part) => !isDeepStrictEqual(found[part], wanted[part]));
}
