const AI_SDK_SCHEMA = Symbol.for("vercel.ai.schema");

/**
 * A tool's schema, such that the AI SDK's reading of it waits for `check`. guard() returns at once, and its rules are
 * compiled later. The SDK reads every schema before it calls the model, so a config error then reaches the developer,
 * where one from `execute` would reach only the model.
 */
export function checkedSchema(original: unknown, check: () => Promise<unknown>): object {
  const load = async () => {
    const { asSchema } = await import("@ai-sdk/provider-utils");
    return asSchema(original as Parameters<typeof asSchema>[0]);
  };
  // The original's own methods, such as Zod's parse, go on working.
  return Object.create(typeof original === "object" ? original : null, {
    [AI_SDK_SCHEMA]: { value: true },
    jsonSchema: { get: () => check().then(async () => (await load()).jsonSchema) },
    validate: { value: async (value: unknown) => (await load()).validate?.(value) ?? { success: true, value } },
  });
}

/** Whether the SDK has parsed a call's input with this schema. It takes a plain JSON Schema on trust. */
export function parsesInput(schema: unknown): boolean {
  const made = Object(typeof schema === "function" && !("~standard" in schema) ? schema() : schema);
  return "~standard" in made || typeof made.validate === "function";
}
