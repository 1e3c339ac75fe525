// Tools for the daily routine in plan.md. They need no model.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import Database from "libsql";
import PostalMime from "postal-mime";
import { agent, tool } from "surefoot";
import { z } from "zod";

const sale = z.object({
  day: z.iso.date(),
  shop: z.string().min(1),
  item: z.string().min(1),
  sold: z.number().int().nonnegative(),
});

const list = tool({
  name: "mail.list",
  description: "The paths of the mail files in a folder",
  effect: "read",
  input: z.object({ folder: z.string() }),
  async run({ folder }) {
    const names = (await readdir(folder)).filter((name) => /\.eml$/i.test(name));
    return names.sort().map((name) => join(folder, name));
  },
});

const attachments = tool({
  name: "mail.attachments",
  description: "The names of a mail's attachments",
  effect: "read",
  input: z.object({ mail: z.string() }),
  run: async ({ mail }) => (await attachmentsOf(mail)).map(({ filename }) => filename ?? ""),
});

const read = tool({
  name: "sales.parse",
  description: "The sales in a CSV attachment",
  effect: "read",
  input: z.object({ mail: z.string(), name: z.string() }),
  async run({ mail, name }) {
    const files = (await attachmentsOf(mail)).filter(({ filename }) => filename === name);
    const options = { columns: true, bom: true, trim: true, skip_empty_lines: true };
    const rows = files.flatMap(({ content }) => parse(Buffer.from(content), options));
    return rows.map((row, n) => {
      const { data, error } = sale.safeParse({ ...row, sold: row.sold ? Number(row.sold) : undefined });
      if (error) throw new Error(`Row ${n + 1}, ${error.issues[0].path}: ${error.issues[0].message}`);
      return data;
    });
  },
});

const store = tool({
  name: "sales.store",
  description: "Store sales, replacing any of the same day, shop and item",
  // The primary key makes a second run harmless, so after a crash the call runs again without asking anyone.
  idempotent: true,
  input: z.object({ database: z.string(), rows: z.array(sale) }),
  run({ database, rows }) {
    const db = new Database(database);
    try {
      db.exec("CREATE TABLE IF NOT EXISTS sales (day, shop, item, sold, PRIMARY KEY (day, shop, item))");
      const insert = db.prepare("INSERT OR REPLACE INTO sales VALUES (:day, :shop, :item, :sold)");
      db.transaction(() => {
        for (const row of rows) insert.run(row);
      })();
      return rows.length;
    } finally {
      db.close();
    }
  },
});

async function attachmentsOf(mail) {
  return (await PostalMime.parse(await readFile(mail))).attachments;
}

export default agent({ tools: [list, attachments, read, store] });
