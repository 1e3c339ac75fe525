import { expect, test } from "vitest";
import { z } from "zod";
import { agent, tool } from "../../index.js";
import { call, scripted } from "../../testing.js";

const THINGS = `invoice customer order ticket parcel coupon employee vehicle meeting contract warehouse supplier
  payment recipe lesson badge survey server domain playlist`.split(/\s+/);
const VERBS = "get list create update delete archive export share rename approve".split(" ");

function toolsOf(count, change = () => ({})) {
  const pairs = THINGS.flatMap((thing) => VERBS.map((verb) => [thing, verb])).slice(0, count);
  return pairs.map(([thing, verb]) =>
    tool({
      name: `${thing}.${verb}`,
      description: `${verb} one ${thing} in the company's records. The change is logged and its owner is notified by mail.`,
      effect: "read",
      input: z.object({
        id: z.string().describe(`The identifier of the ${thing}, as it is shown in the records`),
        note: z.string().optional().describe("A remark that is kept in the history of changes"),
        fields: z.array(z.string()).optional().describe("The fields to give back. By default, all"),
      }),
      run: () => `${thing} ${verb} done`,
      ...change(`${thing}.${verb}`),
    }),
  );
}

const search = (query) => call("search_tools", { query });

async function requestsOf(script, tools = toolsOf(200), goal = "Do the job.") {
  const model = scripted([...script, "Done."]);
  await agent({ model, tools }).run(goal);
  return model.requests;
}

test("a few tools are all shown, with no search", async () => {
  const [{ tools }] = await requestsOf([], toolsOf(30));
  expect(tools.slice(29)).toEqual(["order_approve", "concede", "read_result"]);
});

test("with 200 tools no turn takes a fifth of what all their definitions would", async () => {
  const sizes = [];
  const model = scripted([...THINGS.slice(0, 6).map(search), "Done."]);
  const doGenerate = (options) => sizes.push(JSON.stringify(options.tools).length) && model.doGenerate(options);
  await agent({ model: { ...model, doGenerate }, tools: toolsOf(30) }).run("Do the job.");
  const all = (sizes.splice(0)[0] * 200) / 30;
  model.requests.length = 0;
  await agent({ model: { ...model, doGenerate }, tools: toolsOf(200) }).run("Do the job.");
  expect(Math.max(...sizes)).toBeLessThan(all / 5);
});

test("the tools that suit the goal are shown from the start", async () => {
  const [{ tools }] = await requestsOf([], toolsOf(200), "Please rename the playlists.");
  expect(tools[0]).toBe("playlist_rename");
});

test.each(["archiving vehicles", "vehicle_archive", "vehicle.archive"])(
  "a search for %j shows the tool",
  async (query) => {
    const requests = await requestsOf([search(query)]);
    expect(requests.map(({ tools }) => tools.includes("vehicle_archive"))).toEqual([false, true]);
  },
);

test("a tool that is not shown can be called", async () => {
  expect((await requestsOf([call("badge.get", { id: "1" })])).at(-1).text).toContain("badge get done");
});

test("results are still seen after further searches", async () => {
  const script = [call("badge.get", { id: "1" }), search("survey"), search("coupon"), search("parcel")];
  expect((await requestsOf(script)).at(-1).text).toContain("badge get done");
});

test("a hidden tool is neither named nor found", async () => {
  const tools = toolsOf(200, (name) => ({ hidden: name === "vehicle.archive" }));
  const last = (await requestsOf([search("archive a vehicle")], tools)).at(-1);
  expect(`${last.tools} ${last.text}`).not.toMatch(/vehicle.archive/);
});
