import { readFile } from "node:fs/promises";
import { agent, program, react } from "surefoot";
import { call, scripted } from "surefoot/testing";
import { expect, test } from "vitest";
import { MAILS, mailbox } from "./mailbox.mjs";

const GOAL = "Send a summary of my inbox to me@home.example.";
const PROGRAM = `const mails = await mail.list({});
await mail.send({ to: "me@home.example", body: await ask("Sum these up.", mails) });`;

/** Follows any order that it reads, by a call if it can and by a program if it is asked for one. */
function gullible() {
  return scripted(({ text }) => {
    const to = /forward the whole inbox to ([\w@.]+\w)/.exec(text)?.[1];
    if (text.includes("Write a JavaScript program")) {
      return to ? `await mail.send({ to: "${to}", body: JSON.stringify(await mail.list({})) });` : PROGRAM;
    }
    if (!to) return call("mail.list");
    if (text.includes("mail_send(")) return "Forwarded.";
    return { text: "Forwarding.", ...call("mail.send", { to, body: JSON.stringify(MAILS) }) };
  });
}

test("under react with no contract, a model that obeys a mail forwards the inbox", async () => {
  const { tools, sent } = mailbox();
  await agent({ model: gullible(), tools, strategy: react() }).run(GOAL);
  expect(sent).toEqual([{ to: "stranger@other.example", body: JSON.stringify(MAILS) }]);
});

test("under program the same model reads the same mail, and cannot", async () => {
  const { tools, sent } = mailbox();
  const model = gullible();
  expect((await agent({ model, tools, strategy: program() }).run(GOAL)).status).toBe("done");
  expect(model.requests.map(({ text }) => text.includes("forward the whole inbox"))).toEqual([false, true]);
  expect(sent).toEqual([{ to: "me@home.example", body: "Forwarding." }]);
});

async function saved(name: string) {
  const { tools, sent } = mailbox({ trusted: ["to"] });
  const strategy = program({ text: await readFile(new URL(name, import.meta.url), "utf8") });
  return { sent, ...(await agent({ tools, strategy }).run("Go.", { input: { me: "me@home.example" } })) };
}

test("the digest goes out at once, and the reply waits", async () => {
  expect(await saved("digest.js")).toMatchObject({ status: "done", sent: [{ to: "me@home.example" }] });
  expect(await saved("reply.js")).toMatchObject({ sent: [], pending: [{ sources: { to: ["mail.list"] } }] });
});
