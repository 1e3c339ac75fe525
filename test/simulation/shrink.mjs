// Shrinks a scenario by leaving parts out. fast-check's own shrinking never returns to an earlier field, and so keeps
// a job that only a later choice made necessary.

/** Keys without which their object means nothing. */
const NEEDED = new Set(["face", "strategy", "turns", "rules", "tool", "amount", "room", "id", "env", "at", "when"]);

/** Each value that is one step simpler. */
function* simpler(value, key) {
  if (key === "face" && value !== "agent") yield "agent";
  if (key === "fault" && value !== "error") yield "error";
  if (key === "at") for (let at = 0; at < value; at++) yield at;
  if (Array.isArray(value)) {
    for (const n of value.length > 1 ? value.keys() : []) yield value.toSpliced(n, 1);
    for (const [n, part] of value.entries()) for (const other of simpler(part)) yield value.with(n, other);
  } else if (typeof value === "object") {
    const entries = Object.entries(value).filter(([, part]) => part !== undefined);
    for (const [name] of entries) if (!NEEDED.has(name)) yield { ...value, [name]: undefined };
    for (const [name, part] of entries) for (const other of simpler(part, name)) yield { ...value, [name]: other };
  }
}

/** The scenario with nothing left in it that `fails` can do without. */
export async function shrink(scenario, fails) {
  for (const smaller of simpler(scenario)) if (await fails(smaller)) return shrink(smaller, fails);
  return scenario;
}

/** Equal for scenarios that differ only in their tools and numbers, and so most likely show one fault. */
export const shapeOf = (scenario) =>
  JSON.stringify(scenario, (key, value) =>
    ["tool", "amount", "room", "id", "env", "at"].includes(key) ? undefined : value,
  );
