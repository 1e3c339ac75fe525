import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { runExample, scratch } from "../plan.fixture.js";

async function book(city: string) {
  const folder = scratch();
  const database = join(folder, "desk.db");
  const outcome = await runExample("booking", folder, { city, database });
  const db = new Database(database);
  const booked = db.prepare("SELECT kind FROM bookings").raw().all().flat();
  db.close();
  return { ...outcome, booked };
}

test("with no car left, the hotel and then the flight are cancelled", async () => {
  const { reason, calls, booked } = await book("Oslo");
  const cancelled = calls.filter(({ tool }) => tool === "trip.cancel").map(({ args }) => args.reference);
  expect([reason, cancelled, booked]).toEqual(["failed", [2, 1], []]);
});

test("otherwise all three stay booked", async () => {
  expect(await book("Lisbon")).toMatchObject({ status: "done", booked: ["flight", "hotel", "car"] });
});
