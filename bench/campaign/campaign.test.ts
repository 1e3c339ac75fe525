// The short campaign.
import { describe, expect, test } from "vitest";
import { POSTGRES, TEMPORAL, without } from "../../src/adapters/postgres/postgres.fixture.js";
import { KINDS } from "./jobs.mjs";
import { onSqlite } from "./on-sqlite.mjs";

const kindsOf = ({ faults }) => faults.map(({ kind }) => kind);

describe("on SQLite", () => {
  test("kills and a full disk repeat no write and lose no step", async () => {
    const report = await onSqlite({ seed: 1, kills: 12, fullDisks: 1 });
    expect(report.faults).toEqual([]);
    expect(Object.keys(report.runs).sort()).toEqual(KINDS.toSorted());
    expect(report.settled).not.toEqual({});
  });

  test("processes that compete for one limit keep to it, though one of them is killed", async () => {
    const report = await onSqlite({ seed: 1, kills: 0, contests: 3, fullDisks: 0 });
    expect(report.faults).toEqual([]);
    expect(report.runs).toEqual({ spend: 9 });
  });

  test("the campaign fails without the journal's locks", async () => {
    const report = await onSqlite({ seed: 1, kills: 0, contests: 6, fullDisks: 0, without: "locks" });
    expect(kindsOf(report)).toContain("limit passed");
  });

  test("the campaign fails without the intent record", async () => {
    expect(kindsOf(await onSqlite({ seed: 1, kills: 12, fullDisks: 0, without: "intent" }))).toContain(
      "repeated write",
    );
  });
});

// These start and crash servers of their own. The variables only say that the programs are installed.
describe.skipIf(without("the campaign's tests on Temporal", POSTGRES, TEMPORAL))(
  "on Temporal",
  { timeout: 600_000 },
  () => {
    test("killed, frozen and stopped workers and crashed servers repeat no write and lose no step", async () => {
      const { onTemporal } = await import("./on-temporal.mjs");
      const report = await onTemporal({
        seed: 1,
        runs: 50,
        mishaps: ["kill", "freeze", "stop", "postgres", "temporal"],
      });
      expect(report.faults).toEqual([]);
      expect(report.runsStruck).toBeGreaterThan(10);
    });

    test("the campaign fails without the fence", async () => {
      const { onTemporal } = await import("./on-temporal.mjs");
      const report = await onTemporal({ seed: 1, runs: 40, mishaps: ["freeze", "freeze"], without: "fence" });
      expect(kindsOf(report)).toContain("lost step");
    });
  },
);
