import { diffLines } from "diff";
import { useMemo } from "react";
import { Code } from "./text";

/** Two versions of a text, line by line. */
export function Changes({ before, after }: { before: string; after: string }) {
  const changes = useMemo(
    () => diffLines(`${before.trimEnd()}\n`, `${after.trimEnd()}\n`, { stripTrailingCr: true, timeout: 1000 }),
    [before, after],
  );
  // They differ too much to compare in time.
  if (!changes)
    return (
      <div className="pair">
        <Code>{before}</Code>
        <Code>{after}</Code>
      </div>
    );
  return (
    <pre className="code changes">
      {changes.map(({ added, removed, value }, n) => {
        const Tag = added ? "ins" : removed ? "del" : "span";
        const sign = added ? "+" : removed ? "−" : " ";
        // biome-ignore lint/suspicious/noArrayIndexKey: the pieces hold no state
        return <Tag key={n}>{value.replace(/[^\n]*\n/g, `${sign} $&`)}</Tag>;
      })}
    </pre>
  );
}
