import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { runExample, scratch } from "../plan.fixture.js";

test("the routine stores every good attachment, names the bad one, and is safe to run twice", async () => {
  const folder = scratch();
  const input = { inbox: join(import.meta.dirname, "inbox"), database: join(folder, "sales.db") };
  for (let day = 0; day < 2; day++) {
    const { status, summary, usage } = await runExample("mail-routine", folder, input);
    expect([status, usage.modelCalls]).toEqual(["done", 0]);
    expect(summary).toMatch(/torn\.csv.*failed/);
    const db = new Database(input.database);
    expect(db.prepare("SELECT shop, item, sold FROM sales ORDER BY shop, item").raw().all()).toEqual([
      ["harbour", "eggs, large", 17],
      ["harbour", "milk", 41],
      ["stall", "crème fraîche", 5],
      ["station", "milk", 63],
    ]);
    db.close();
  }
});
