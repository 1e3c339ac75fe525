import { expect, test, vi } from "vitest";
import { agent } from "../agent.js";
import { tool } from "../core/tool.js";
import { call, scripted } from "../testing.js";
import { printOutcome } from "./outcome.js";

test("a denied write is printed right after an answer that claims it, though the run is done", async () => {
  const tools = [tool({ name: "send", approval: true, run: () => "sent" })];
  const mailer = agent({ model: scripted([call("send"), "It was sent."]), tools });
  const outcome = await mailer.deny((await mailer.run("Send it")).id);
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  printOutcome(outcome, {});
  const [printed] = write.mock.calls[0];
  write.mockRestore();
  expect(printed).toMatch(/^It was sent\.\s.*Not done as asked:.*send\(\{\}\): The user said no\..*done/s);
});
