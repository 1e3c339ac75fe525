// What a config may hold. The descriptions reach editors through the JSON Schema.

import * as z from "zod";
import { PROVIDER_NAMES } from "../../adapters/models/settings.js";
import { type Approvals, isWebhook, MAX_EXPIRE_HOURS, WEBHOOK_SHAPE } from "../../core/approvals.js";
import type { Contract } from "../../core/contracts.js";
import type { Limits } from "../../core/limits.js";

// Only the CLI reads a config. Its schemas and MCP's are used too seldom for compiling them to pay.
z.config({ jitless: true });

/** Digits may stand for a number, as the environment holds only text. */
const numeric = (schema: z.ZodNumber) =>
  z.preprocess((value) => (typeof value === "string" && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value), schema);
const count = numeric(z.number().int().positive());
const seconds = numeric(z.number().positive().max(2_000_000));
const text = z.string().min(1);
const texts = z.record(z.string(), z.string());
const list = z.union([z.array(text), text.transform((one) => [one])]);
const url = z.url({ protocol: /^https?$/, error: "must be a URL that starts with http:// or https://" });
/** Keys that mean something only to the program that the file was written for. */
const ignored = <Key extends string>(...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, z.unknown().describe("Ignored")])) as Record<Key, z.ZodUnknown>;

const model = z
  .strictObject({
    provider: z.enum(PROVIDER_NAMES).describe("Leave it out for an OpenAI-compatible endpoint"),
    name: text.describe("The model's name at the provider"),
    baseURL: url,
    apiKey: z.string().describe("The only key that is sent to baseURL"),
    headers: texts,
    window: count.describe("Tokens that fit in one context"),
    threads: count.describe("CPU threads for the embedded model"),
  })
  .partial();

export const serverSchema = z
  .strictObject({
    type: z.enum(["stdio", "local", "remote", "http", "streamable-http", "streamableHttp", "streamable_http", "sse"]),
    command: text.describe("The program that serves MCP on its standard input and output"),
    args: z.array(z.string()),
    env: texts,
    envFile: text.describe("A file of NAME=VALUE lines for the server's environment"),
    cwd: text.describe("The server's folder. By default, that of this file"),
    url,
    serverUrl: url.describe("The same as url"),
    httpUrl: url.describe("The same as url"),
    headers: texts,
    oauth: z
      .strictObject({
        clientId: text.describe("A client that is registered already. Without it, Surefoot registers one"),
        clientSecret: text,
        scopes: z.union([z.array(text), text.transform((all) => all.split(/\s+/))]),
        callbackPort: numeric(z.number().int().positive().max(65535)).describe(
          "On 127.0.0.1. By default, any free one",
        ),
      })
      .partial()
      .describe("For surefoot login"),
    disabled: z.boolean(),
    enabled: z.boolean(),
    includeTools: z.array(text).describe("Take only these tools"),
    tools: z.array(text).describe('The same as includeTools, and "*" for all'),
    excludeTools: z.array(text).describe("Leave these tools out"),
    disabledTools: z.array(text).describe("The same as excludeTools"),
    ...ignored("name", "description", "autoApprove", "alwaysAllow", "trust", "timeout", "transportType"),
    ...ignored("dev", "gallery", "version"),
  })
  .partial();

const rule = z.union([text, z.strictObject({ rule: text, message: text.optional() })]);
const probe = z.union([text, z.strictObject({ test: text, message: text.optional() })]);

const contract = z
  .strictObject({
    effect: z.enum(["read", "write"]),
    idempotent: z.boolean().describe("Running the same call twice does no more than running it once"),
    polls: z.boolean().describe("It is meant to be called until something changes"),
    hidden: z.boolean().describe("Models are kept from it"),
    requires: z
      .union([z.array(rule), rule.transform((one) => [one])])
      .describe("Facts and expressions that must hold before a call"),
    ensures: list.describe("Facts that hold after a call that succeeded"),
    expect: z
      .union([text, z.array(text)])
      .describe("An expression on result and the arguments. A call that misses it has failed"),
    undo: text.describe("A call that takes this one back"),
    approval: z
      .union([z.boolean(), text, z.array(text)])
      .describe("Whether a call waits for a person, or an expression that says"),
    approver: text.describe("Who approves, such as supervisor. The user of a chat then cannot"),
    lock: text.describe("The resource that a write holds from its check to its result, such as order(id)"),
    output: z.record(z.string(), z.json()).describe("The JSON Schema of its result"),
    trusted: list.describe("Arguments that must come from the user"),
  } satisfies Record<keyof Contract, z.ZodType>)
  .partial();

const dollars = numeric(z.number().nonnegative());
const price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});

const limits = z
  .strictObject({
    turns: count.describe("Model calls since the user last spoke"),
    tokens: count.describe("Tokens since the user last spoke"),
    seconds: seconds.describe("Seconds of work without a pause"),
    toolSeconds: seconds.describe("Seconds for one call, from its last report of progress"),
    modelSeconds: seconds.describe("The longest that a model may stay silent"),
    cost: numeric(z.number().positive()).describe("US dollars since the user last spoke"),
    parallel: count.describe("Calls in flight at once"),
    window: count.describe("Tokens in one context, for a model that states no window"),
  } satisfies Record<keyof Limits, z.ZodType>)
  .partial();

const approvals = z
  .strictObject({
    webhook: z
      .string()
      .refine((text) => text === "" || isWebhook(text), WEBHOOK_SHAPE)
      .describe("Gets a POST for each request that waits"),
    expireHours: numeric(z.number().positive().max(MAX_EXPIRE_HOURS)).describe("After this, a request is denied"),
    requireName: z.boolean().describe("Each decision must say who made it"),
  } satisfies Record<keyof Approvals, z.ZodType>)
  .partial();

export const configSchema = z
  .strictObject({
    version: z.literal(1).describe("The config's format. Without it, 1"),
    model: z.union([text, model]).describe("anthropic:NAME, openai:NAME, google:NAME, local, or an endpoint"),
    instructions: z.string().describe("Text for the model's system prompt"),
    providerOptions: z.record(z.string(), z.record(z.string(), z.json())).describe("Passed to the AI SDK's provider"),
    prices: z.record(z.string(), price).describe("US dollars for a million tokens, by the name of the model"),
    mcpServers: z.record(z.string(), serverSchema),
    servers: z.record(z.string(), serverSchema).describe("The same as mcpServers"),
    tools: z.record(z.string(), contract).describe("Contracts, by the name of the tool or by a pattern with *"),
    contracts: z.record(z.string(), contract).describe("The same as tools"),
    probes: z.record(z.string(), probe).describe("For a fact, the expression that asks whether it holds now"),
    approvals,
    limits,
    routines: text.describe("A folder of saved plans and programs, each of which becomes a tool"),
    journal: text.describe("The path of a SQLite file, or a postgres:// URL"),
    ...ignored("$schema", "inputs", "preferences", "globalShortcut"),
  })
  .partial();

export type WrittenServer = z.output<typeof serverSchema>;

/** The JSON Schema with which editors complete and check a config. */
export function configJsonSchema(): object {
  return z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
}
