// Tools that the system prompt lists, in place of definitions of their own. The model reaches them by code or by name.
import { isObject, textOf } from "../../core/json.js";
import { GRAMMAR_PROVIDER } from "../../core/model.js";
import { clip } from "../../core/show.js";
import { builtin } from "../../runtime/builtins.js";
import { offerTools } from "../../runtime/context/offer.js";
import { needsSearch } from "../../runtime/context/tool-search.js";
import { decoded } from "../../runtime/gate/arguments.js";
import { isRoutine } from "../../runtime/gate/nested.js";
import type { Listing } from "../../runtime/loop.js";
import { isGemini } from "../../runtime/model/provider.js";
import type { Run } from "../../runtime/run.js";
import { look } from "./look.js";
import { hasSignature } from "./signatures.js";

/** Below this a list saves little, and a model is surer with definitions. */
const MIN_BYTES = 3000;

const callTool = builtin(
  "call_tool",
  "Call one of the listed tools, and see its result.",
  { name: { type: "string" }, arguments: { type: "object" } },
  () => Promise.reject(new Error("Name one of the listed tools.")),
);

export function chooseListing(run: Run): Listing | undefined {
  const { model } = run.scoped;
  // These hold a call to its schema, and would leave the arguments of `call_tool` empty.
  if (!model || isGemini(model) || model.provider === GRAMMAR_PROVIDER) return undefined;
  const builtins = [look, callTool];
  if (needsSearch(run, run.tools) || builtins.some(({ name }) => run.toolbox.find(name))) return undefined;
  const tools = run.tools.filter((tool) => !isRoutine(tool) && hasSignature(tool));
  return offerTools(model, tools).bytes < MIN_BYTES ? undefined : { tools, builtins, unwrap };
}

/** The gate sees the named tool's own call, even a malformed one, so that the audit still knows of a write that failed. */
const unwrap: Listing["unwrap"] = (call) => {
  if (call.name !== callTool.name) return call;
  const {
    name = /"name"\s*:\s*"([^"]+)"/.exec(call.garbled ?? "")?.[1],
    arguments: given,
    ...beside
  } = decoded(call.args, callTool.schema.json);
  if (typeof name !== "string") return call;
  const args = given ?? beside;
  if (isObject(args)) return { ...call, name, args };
  return { ...call, name, args: {}, garbled: clip(textOf(args), 1000) };
};
