import { randomBytes } from "node:crypto";
import pg from "pg";

export const POSTGRES = process.env.SUREFOOT_TEST_POSTGRES ?? "";
export const TEMPORAL = process.env.SUREFOOT_TEST_TEMPORAL ?? "";

/** Whether tests must be skipped for want of these servers. It says so. */
export function without(what: string, ...addresses: string[]): boolean {
  if (addresses.every(Boolean)) return false;
  process.stderr.write(`Skipped: ${what}. They need real servers: eval "$(.ci/services start)"\n`);
  return true;
}

export async function sql(url: string, text: string): Promise<pg.QueryResultRow[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of an empty schema on the test server. Its connections bear the schema's name. */
export async function emptySchema(): Promise<string> {
  const name = `test_${randomBytes(6).toString("hex")}`;
  await sql(POSTGRES, `CREATE SCHEMA ${name}`);
  const url = new URL(POSTGRES);
  url.searchParams.set("options", `-csearch_path=${name}`);
  url.searchParams.set("application_name", name);
  return url.href;
}
