// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configs read the environment in this way
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Setup } from "../setup.js";

function folderWith(config) {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-config-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "surefoot.yaml"), config);
  return folder;
}

const place = (folder, skip) =>
  Setup.read(folder, undefined, skip).then(
    (setup) => ({ folder: setup.folder, journal: setup.journalPlace }),
    (error) => error.message,
  );

test.each([
  "limits: { turns: 3 }",
  "instructions: Keep a journal.",
  "journal: data/runs.db",
  '\ufeff"journal": "postgres://localhost/runs"\r\n',
  "journal: ${RUNS_FOLDER}/runs.db",
  "journal: ${NOT_SET_ANYWHERE}",
  "journal: mysql://localhost/runs",
  "journal: [runs.db]",
  'journal: ""',
  "- journal",
])("to read only the journal of %j gives what the whole config gives", async (config) => {
  vi.stubEnv("RUNS_FOLDER", "kept");
  onTestFinished(vi.unstubAllEnvs);
  const folder = folderWith(config);
  expect(await place(folder, "all-but-journal")).toEqual(await place(folder));
});

test("the journal is found though a variable that only a server needs is not set", async () => {
  const folder = folderWith("journal: runs.db\nmcpServers:\n  shop:\n    command: ${NOT_SET_ANYWHERE}");
  expect(await place(folder, "all-but-journal")).toEqual({ folder, journal: join(folder, "runs.db") });
});
