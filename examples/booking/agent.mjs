// A travel desk whose stock and bookings live in the SQLite file that the input `database` names.
import Database from "libsql";
import { agent, tool } from "surefoot";
import { z } from "zod";

const TABLES = `
  CREATE TABLE IF NOT EXISTS stock (kind, city, places, PRIMARY KEY (kind, city));
  CREATE TABLE IF NOT EXISTS bookings (reference INTEGER PRIMARY KEY AUTOINCREMENT, kind, city, request UNIQUE);
  INSERT OR IGNORE INTO stock VALUES
    ('flight', 'Lisbon', 9), ('hotel', 'Lisbon', 4), ('car', 'Lisbon', 2),
    ('flight', 'Oslo', 9), ('hotel', 'Oslo', 4), ('car', 'Oslo', 0);`;

const FREE = `
  SELECT places - (SELECT count(*) FROM bookings b WHERE b.kind = s.kind AND b.city = s.city) AS free
  FROM stock s WHERE kind = ? AND city = ?`;

function atDesk({ database }, work) {
  if (typeof database !== "string") throw new Error("Name the desk's file with --input database=FILE.");
  const db = new Database(database);
  try {
    db.exec(TABLES);
    return db.transaction(() => work(db))();
  } finally {
    db.close();
  }
}

const book = tool({
  name: "trip.book",
  description: "Book a flight, a hotel or a car, and give its reference",
  input: z.object({ kind: z.enum(["flight", "hotel", "car"]), city: z.string() }),
  // The desk remembers each call's key, so a call that runs again after a crash books nothing new.
  idempotent: true,
  run: ({ kind, city }, { input, idempotencyKey }) =>
    atDesk(input, (db) => {
      const [made] = db.prepare("SELECT reference FROM bookings WHERE request = ?").all([idempotencyKey]);
      if (made) return made;
      if (!(db.prepare(FREE).all([kind, city])[0]?.free > 0)) throw new Error(`No ${kind} is left in ${city}.`);
      const insert = db.prepare("INSERT INTO bookings (kind, city, request) VALUES (?, ?, ?)");
      return { reference: insert.run([kind, city, idempotencyKey]).lastInsertRowid };
    }),
});

const cancel = tool({
  name: "trip.cancel",
  description: "Cancel a booking",
  input: z.object({ reference: z.number() }),
  idempotent: true,
  run: ({ reference }, { input }) =>
    atDesk(input, (db) => {
      db.prepare("DELETE FROM bookings WHERE reference = ?").run([reference]);
      return "cancelled";
    }),
});

export default agent({ tools: [book, cancel] });
