// The user's files, from each face to the model.
import { execFile } from "node:child_process";
import { join, resolve } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { modelFrom } from "../adapters/models/index.js";
import { says, served } from "../adapters/models/served.fixture.js";
import { APIS } from "../adapters/models/wire.fixture.js";
import { sqlite } from "../adapters/sqlite/index.js";
import { agent, auto, plan, program, tool, workflow } from "../index.js";
import { chat } from "../integrations/chat/index.js";
import { folderWith } from "../integrations/logs/logs.fixture.js";
import { call, scripted } from "../testing.js";

const BYTES = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0, 1, 2, 255]);
const BASE64 = BYTES.toString("base64");
const photo = { data: BYTES, mediaType: "image/png" };
const refund = tool({ name: "refund", approval: true, run: () => "ok" });

const filesIn = ({ messages }) =>
  messages.flatMap(({ content }) => (Array.isArray(content) ? content : [])).flatMap(({ data }) => data ?? []);

describe("a file reaches the model once", () => {
  test.each([BYTES, new Uint8Array(BYTES).buffer, BASE64, `data:image/png;base64,${BASE64}`])(
    "from a goal, in form %#",
    async (data) => {
      const model = scripted(["Seen."]);
      await agent({ model }).run("Look", { files: [{ ...photo, data }] });
      expect(filesIn(model.requests[0])).toEqual([BASE64]);
    },
  );

  test.each(Object.entries({ plan, program, auto }))("under %s", async (_, strategy) => {
    const model = scripted(["Seen."]);
    await agent({ model, tools: [refund], strategy: strategy() }).run("Look", { files: [photo] });
    expect(filesIn(model.requests[0])).toEqual([BASE64]);
  });

  test("from a reply", async () => {
    const model = scripted(["Hello.", "Seen."]);
    const desk = agent({ model });
    await desk.reply((await desk.run("Hello")).id, "Look", { files: [photo] });
    expect(model.requests.map(filesIn)).toEqual([[], [BASE64]]);
  });

  test("from the answer to a question", async () => {
    const model = scripted([call("ask_person", { question: "Do you have a receipt?" }), "Seen."]);
    const desk = agent({ model, tools: [refund], strategy: workflow({ text: "graph TD\n a[Ask] --> b[refund]" }) });
    const { id, pending } = await desk.run("Refund it");
    expect(pending).toMatchObject([{ kind: "question" }]);
    await desk.reply(id, "Here", { files: [photo] });
    expect(filesIn(model.requests[1])).toEqual([BASE64]);
  });

  test("after a pause, from the journal alone", async () => {
    const journal = sqlite(join(folderWith({}), "runs.db"));
    onTestFinished(() => journal.close());
    const first = agent({ model: scripted([call("refund")]), tools: [refund], journal });
    const { id } = await first.run("Refund it", { files: [photo] });
    const model = scripted(["Done."]);
    await agent({ model, tools: [refund], journal }).approve(id);
    expect(filesIn(model.requests[0])).toEqual([BASE64]);
  });
});

test.each(["anthropic", "openai", "google", "compatible"])("%s is sent an image and a PDF", async (name) => {
  const { origin, bodies } = await served([APIS[name].events[1]]);
  const provider = name === "compatible" ? undefined : name;
  const model = await modelFrom({ provider, name: "m", baseURL: origin, apiKey: "dummy" }, { env: {} });
  await agent({ model }).run("Look", { files: [photo, { data: "JVBERi0x", mediaType: "application/pdf" }] });
  expect(JSON.stringify(bodies[0])).toContain(BASE64);
  expect(JSON.stringify(bodies[0])).toContain("JVBERi0x");
});

test.each([
  [{ data: "https://example.com/a.png", mediaType: "image/png" }, "is not fetched"],
  [{ data: BYTES }, "needs a mediaType"],
  [{ ...photo, data: "" }, "is empty"],
])("a file that cannot be sent is refused before the run starts: %#", async (file, message) => {
  await expect(agent({ model: scripted([]) }).run("Look", { files: [file] })).rejects.toThrow(message);
});

describe("a chat", () => {
  const part = (base64) => ({ type: "file", mediaType: "image/png", url: `data:image/png;base64,${base64}` });
  function open(script = ["Seen."]) {
    const model = scripted(script);
    const route = chat(agent({ model }), { onError() {} });
    async function send(...messages) {
      const body = JSON.stringify({ id: "c", messages: messages.map((parts) => ({ role: "user", parts })) });
      const headers = { "content-type": "application/json" };
      const response = await route(new Request("http://localhost/", { method: "POST", headers, body }));
      return { status: response.status, text: await response.text() };
    }
    return { model, send, history: async () => (await route(new Request("http://localhost/?id=c"))).json() };
  }

  test("takes messages that hold only a file", async () => {
    const { model, send } = open();
    await send([part(BASE64)]);
    await send([part(BASE64)], [part("AAAA")]);
    expect(model.requests.map(filesIn)).toEqual([[BASE64], [BASE64, "AAAA"]]);
  });

  test("takes another file in place of one that the provider refused", async () => {
    const { model, send } = open([(request) => (filesIn(request).includes(BASE64) ? new Error("Bad image") : "Seen.")]);
    await send([part(BASE64)]);
    await send([part(BASE64)], [part("AAAA")]);
    expect(filesIn(model.requests.at(-1))).toEqual(["AAAA"]);
  });

  test("gives a file back with its history", async () => {
    const { send, history } = open();
    await send([part(BASE64), { type: "text", text: "Look" }]);
    expect((await history())[0].parts).toEqual([part(BASE64), { type: "text", text: "Look" }]);
  });

  test("refuses a file's address", async () => {
    expect((await open().send([{ ...part(""), url: "https://example.com/a.png" }])).status).toBe(400);
  });
});

describe("--attach", () => {
  async function place(files) {
    const { origin, bodies } = await served([says("Seen.")]);
    const cwd = folderWith({ ...files, "surefoot.json": JSON.stringify({ model: { name: "m", baseURL: origin } }) });
    const surefoot = (...args) =>
      new Promise((done) => {
        execFile(process.execPath, [resolve("dist/cli/main.js"), ...args], { cwd, env: {} }, (_, __, err) => done(err));
      });
    return { surefoot, sent: () => JSON.stringify(bodies.at(-1)) };
  }

  test("sends an image with a goal, and UTF-16 text with a reply", async () => {
    const { surefoot, sent } = await place({ "A.PNG": BYTES, "a.ts": Buffer.from("\ufeffcafé", "utf16le") });
    await surefoot("run", "Look", "--attach", "A.PNG", "--id", "r");
    await surefoot("reply", "r", "And this", "--attach", "a.ts");
    expect(sent()).toContain(`data:image/png;base64,${BASE64}`);
    expect(sent()).toContain("café");
  });

  test("refuses a file that no model can read", async () => {
    const { surefoot } = await place({ "a.zip": BYTES });
    expect(await surefoot("run", "Look", "--attach", "a.zip")).toContain("a.zip: it is not an image");
  });
});
