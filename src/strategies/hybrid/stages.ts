import { readPlan, type WrittenStep } from "../../languages/plan/read.js";
import { writePlan } from "../../languages/plan/write.js";

/**
 * An outline with its steps joined into at most `stages`. Each open step costs a model call to end it, beyond the calls
 * that its work takes. An outline with keys or nested steps is left as it is.
 */
export function joinIntoStages(text: string, stages: number): string {
  const outline = readPlan(text);
  const { steps, problems } = outline;
  const isPlain = ({ keys, steps: nested }: WrittenStep) => Object.keys(keys).length + nested.length === 0;
  if (steps.length <= stages || problems.length > 0 || !steps.every(isPlain)) return text;
  const size = Math.ceil(steps.length / stages);
  const joined = Array.from({ length: Math.ceil(steps.length / size) }, (_, n) => {
    const part = steps.slice(n * size, (n + 1) * size);
    const title = part.map(({ title }) => title.replace(/\.$/, "")).join(". Then: ");
    return { title, above: part[0]?.above, notes: part.flatMap(({ notes }) => notes || []).join("\n") };
  });
  return writePlan({ ...outline, steps: joined });
}
