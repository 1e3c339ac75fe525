import { expect, test } from "vitest";
import { janitor, says, served } from "../../adapters/models/served.fixture.js";
import { plan } from "./index.js";

const AS_JSON = JSON.stringify({ steps: [{ title: "Purge", tool: "purge", args: { table: "logs" } }] });
const AS_MARKDOWN = '# Purge\n\n- [ ] Purge\n  - call: `purge({ table: "logs" })`\n';

async function planOn(reply, window) {
  const { model, bodies } = await served([says(reply), says("Purged.")], { window });
  const { run, ran } = janitor(model, { strategy: plan() });
  await run("Purge the logs.");
  return { formats: bodies.map(({ response_format }) => response_format?.json_schema.schema.required), ran };
}

test("a small served model is held to the plan's schema, and its answer is not", async () => {
  expect(await planOn(AS_JSON, 8192)).toEqual({ formats: [["steps"], undefined], ran: [{ table: "logs" }] });
});

test("a server that ignores the schema may still give Markdown", async () => {
  expect((await planOn(AS_MARKDOWN, 8192)).ran).toEqual([{ table: "logs" }]);
});

test("a large served model writes Markdown, which can say more", async () => {
  expect(await planOn(AS_MARKDOWN, 200_000)).toEqual({ formats: [undefined, undefined], ran: [{ table: "logs" }] });
});
