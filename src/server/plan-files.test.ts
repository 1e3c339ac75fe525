import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { adding, serving } from "./server.fixture.js";

const PLAN = `# Café\n\n${adding("milk")}`;

test("no path leads out of the folder, to a hidden file, or to another kind of file", async () => {
  const { api, folder, outer } = await serving();
  writeFileSync(join(outer, "outside.md"), PLAN);
  writeFileSync(join(folder, "config.json"), "{}");
  mkdirSync(join(folder, ".hidden"));
  symlinkSync(join(outer, "outside.md"), join(folder, "link.md"));
  symlinkSync(join(folder, "config.json"), join(folder, "config.md"));
  symlinkSync(outer, join(folder, "up"));
  const paths = [
    "../outside.md",
    join(outer, "outside.md"),
    "link.md",
    "up/outside.md",
    "up/new.md",
    "config.json",
    "config.md",
    ".hidden/a.md",
    "a\0.md",
  ];
  for (const path of paths) {
    expect(await api(`/plan?path=${encodeURIComponent(path)}`), path).toMatchObject({ http: 403 });
    expect(await api("/plan", { path, text: "changed" }, "PUT"), path).toMatchObject({ http: 403 });
  }
  symlinkSync(join(outer, "absent.md"), join(folder, "dangling.md"));
  await api("/plan", { path: "dangling.md", text: "changed" }, "PUT");
  expect(readdirSync(outer)).toEqual(["outside.md", "project"]);
  expect((await api("/plans")).items).toEqual([]);
});

test("a plan opens the same however it was saved, and keeps its line ends", async () => {
  const { api, folder } = await serving();
  const windows = `\ufeff${PLAN.replaceAll("\n", "\r\n")}`;
  mkdirSync(join(folder, "more"));
  writeFileSync(join(folder, "more", "Bom.MD"), windows);
  writeFileSync(join(folder, "wide.md"), Buffer.from(windows, "utf16le"));
  writeFileSync(join(folder, "latin.md"), Buffer.from(PLAN, "latin1"));
  writeFileSync(join(folder, "README.md"), "# No steps\n\n- a point\n");
  expect((await api("/plans")).items).toEqual(["more/Bom.MD", "wide.md"].map((path) => ({ path, goal: "Café" })));
  expect((await api("/plan?path=latin.md")).error.message).toMatch(/not saved as UTF-8/);
  const { text, version } = await api("/plan?path=wide.md");
  expect(text).toBe(PLAN);
  await api("/plan", { path: "wide.md", text, version }, "PUT");
  expect(readFileSync(join(folder, "wide.md"), "utf8")).toBe(windows.slice(1));
});

test("a save overwrites neither another file nor a change made elsewhere", async () => {
  const { api, folder } = await serving();
  const { version } = await api("/plan", { path: "plan.md", text: PLAN }, "PUT");
  writeFileSync(join(folder, "plan.md"), "theirs");
  for (const given of [version, ""]) {
    expect(await api("/plan", { path: "plan.md", text: "mine", version: given }, "PUT")).toMatchObject({ http: 409 });
  }
  expect(readFileSync(join(folder, "plan.md"), "utf8")).toBe("theirs");
});
