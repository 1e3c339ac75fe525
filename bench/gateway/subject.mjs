// The server that the conformance suite is run on, directly and through the gateway. It has the tools, resources and
// prompts that the suite's scenarios ask for, in every version of MCP. It prints its URL.
import { randomBytes, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "@hono/node-server";
import * as sdk from "@modelcontextprotocol/server";

const { inputRequired, acceptedContent, fromJsonSchema } = sdk;
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";
const image = { type: "image", data: PNG, mimeType: "image/png" };
const text = (said) => ({ type: "text", text: said });
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Inside." } });
const gives = (...content) => ({ content });
const object = (properties, more) => ({ type: "object", properties, ...more });
const STRING = { type: "string" };
const states = sdk.createRequestStateCodec({ key: randomBytes(32) });

const form = (field, type = "string") =>
  inputRequired.elicit({
    message: `Give ${field}.`,
    requestedSchema: object({ [field]: { type } }, { required: [field] }),
  });
const SAMPLE = { messages: [{ role: "user", content: text("Say something.") }], maxTokens: 50 };
const [sample, roots] = [inputRequired.createMessage(SAMPLE), inputRequired.listRoots()];

/** A tool that asks until each of these has an answer. */
const asks =
  (inputRequests, { signs } = {}) =>
  async ({ inputResponses = {}, requestState }) => {
    if (Object.keys(inputRequests).every((key) => key in inputResponses) && (!signs || requestState())) {
      return gives(text(`state-ok ${JSON.stringify(inputResponses)}`));
    }
    return inputRequired({ inputRequests, requestState: signs && (await states.mint(1)) });
  };

/** A tool that asks in the middle of its call, as servers did before 2026. */
const elicits = (properties) => async (request) => {
  const params = { message: "Fill this in.", requestedSchema: object(properties) };
  return gives(
    text(`Elicitation completed: ${JSON.stringify(await request.send({ method: "elicitation/create", params }))}`),
  );
};

async function thrice(report) {
  for (const step of [0, 50, 100]) await report(step).then(() => sleep(50));
  return gives(text("Done."));
}

const titled = ["a", "b"].map((one) => ({ const: one, title: one.toUpperCase() }));
const choice = { type: "string", enum: ["option1", "option2", "option3"] };
const logs = (request) => thrice((step) => request.log("info", `At ${step}`));

const TOOLS = {
  simple_text: () => gives(text("Plain text.")),
  image_content: () => gives(image),
  audio_content: () => gives({ type: "audio", data: btoa("RIFF"), mimeType: "audio/wav" }),
  embedded_resource: () => gives(embedded("test://embedded-resource")),
  multiple_content_types: () => gives(text("Three kinds."), image, embedded("test://mixed-content-resource")),
  error_handling: () => ({ ...gives(text("This always fails.")), isError: true }),
  tool_with_logging: logs,
  logging_tool: logs,
  reconnection: () => sleep(100, gives(text("Still here."))),
  tool_with_progress: ({ _meta: { progressToken } = {}, notify }) =>
    thrice(async (progress) => {
      if (progressToken === undefined) return;
      await notify({ method: "notifications/progress", params: { progressToken, progress, total: 100 } });
    }),
  sampling: async (request) => gives(text(`LLM response: ${(await request.requestSampling(SAMPLE)).content.text}`)),
  elicitation: elicits({ username: STRING, email: STRING }),
  elicitation_sep1034_defaults: elicits({
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  }),
  elicitation_sep1330_enums: elicits({
    untitledSingle: choice,
    titledSingle: { type: "string", oneOf: titled },
    legacyEnum: { ...choice, enumNames: ["One", "Two", "Three"] },
    untitledMulti: { type: "array", items: choice },
    titledMulti: { type: "array", items: { anyOf: titled } },
  }),
  missing_capability: asks({ needed: sample }),
  streaming_elicitation: asks({ name: form("name") }),
  trigger_tool_change: () => modern.notify.toolsChanged() ?? gives(text("Changed.")),
  trigger_prompt_change: () => modern.notify.promptsChanged() ?? gives(text("Changed.")),
  input_required_result_elicitation: (request) => {
    const name = acceptedContent(request.inputResponses, "user_name")?.name;
    return name ? gives(text(`Hello, ${name}!`)) : inputRequired({ inputRequests: { user_name: form("name") } });
  },
  input_required_result_sampling: asks({ capital_question: sample }),
  input_required_result_list_roots: asks({ client_roots: roots }),
  input_required_result_request_state: asks({ confirm: form("ok", "boolean") }, { signs: true }),
  input_required_result_tampered_state: asks({ confirm: form("ok", "boolean") }, { signs: true }),
  input_required_result_multiple_inputs: asks(
    { user_name: form("name"), greeting: sample, client_roots: roots },
    { signs: true },
  ),
  input_required_result_multi_round: async ({ requestState }) => {
    const step = (requestState() ?? 0) + 1;
    if (step > 2) return gives(text("Both steps are done."));
    const inputRequests = { [`step${step}`]: form(step === 1 ? "name" : "color") };
    return inputRequired({ inputRequests, requestState: await states.mint(step) });
  },
  input_required_result_capabilities: (request) => {
    const { sampling, elicitation } = request.envelope[sdk.CLIENT_CAPABILITIES_META_KEY];
    return asks({ ...(sampling && { sample }), ...(elicitation && { name: form("name") }) })(request);
  },
};

const SCHEMAS = {
  json_schema_2020_12_tool: object(
    {
      name: STRING,
      address: { $ref: "#/$defs/address" },
      contactMethod: { type: "string", enum: ["phone", "email"] },
      phone: STRING,
      email: STRING,
    },
    {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      $defs: { address: object({ street: STRING, city: STRING }, { $anchor: "addressDef" }) },
      allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
      if: { properties: { contactMethod: { const: "phone" } }, required: ["contactMethod"] },
      // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
      then: { required: ["phone"] },
      else: { required: ["email"] },
      additionalProperties: false,
    },
  ),
  test_custom_header: object({ region: { type: "string", "x-mcp-header": "Region" } }, { required: ["region"] }),
};

const says = (...parts) => ({ messages: parts.map((content) => ({ role: "user", content })) });
const PROMPTS = {
  simple_prompt: [{}, () => says(text("A prompt."))],
  prompt_with_arguments: [{ arg1: STRING, arg2: STRING }, (args) => says(text(`${args.arg1} ${args.arg2}`))],
  prompt_with_embedded_resource: [
    { resourceUri: STRING },
    (args) => says(embedded(args.resourceUri), text("Read it.")),
  ],
  prompt_with_image: [{}, () => says(image, text("Look."))],
  input_required_result_prompt: [
    {},
    (_, { mcpReq }) =>
      mcpReq.inputResponses?.user_context
        ? says(text("Thanks."))
        : inputRequired({ inputRequests: { user_context: form("context") } }),
  ],
};

function build() {
  const capabilities = { logging: {}, completions: {}, resources: { subscribe: true } };
  const mcp = new sdk.McpServer({ name: "subject", version: "1" }, { capabilities, requestState: states });
  for (const [name, run] of Object.entries(TOOLS)) {
    mcp.registerTool(`test_${name}`, { description: name }, ({ mcpReq }) => run(mcpReq));
  }
  for (const [name, schema] of Object.entries(SCHEMAS)) {
    mcp.registerTool(name, { description: name, inputSchema: fromJsonSchema(schema) }, () => gives(text("Taken.")));
  }
  for (const [name, [properties, get]] of Object.entries(PROMPTS)) {
    const argsSchema = fromJsonSchema(object(properties));
    mcp.registerPrompt(`test_${name}`, { description: name, argsSchema }, get);
  }
  const resource = (name, place, read) =>
    mcp.registerResource(name, place, { description: name }, (uri, parts) => ({
      contents: [{ uri: uri.href, ...read(parts) }],
    }));
  resource("text", "test://static-text", () => ({ mimeType: "text/plain", text: "Static text." }));
  resource("binary", "test://static-binary", () => ({ mimeType: "image/png", blob: PNG }));
  resource("data", new sdk.ResourceTemplate("test://template/{id}/data", { list: undefined }), ({ id }) => ({
    text: `Data ${id}`,
  }));
  for (const method of ["resources/subscribe", "resources/unsubscribe"])
    mcp.server.setRequestHandler(method, () => ({}));
  mcp.server.setRequestHandler("completion/complete", () => ({ completion: { values: ["paris"] } }));
  return mcp;
}

const modern = sdk.createMcpHandler(build, { legacy: "reject" });
const sessions = new Map();

async function fetch(request) {
  const local = sdk.localhostAllowedHostnames();
  const refusal = sdk.hostHeaderValidationResponse(request, local) ?? sdk.originValidationResponse(request, local);
  if (refusal) return refusal;
  if (!(await sdk.isLegacyRequest(request))) {
    return process.argv.includes("--older") ? new Response(null, { status: 400 }) : modern.fetch(request);
  }
  const id = request.headers.get("mcp-session-id");
  if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
  const transport = new sdk.WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (made) => sessions.set(made, transport),
  });
  await build().connect(transport);
  return transport.handleRequest(request);
}

serve({ fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => console.log(`http://127.0.0.1:${port}/mcp`));
