import { lazy, Suspense, useState } from "react";
import { number } from "../format";
import { Boundary } from "./notices";

const Markdown = lazy(() => import("./markdown"));

/** The parser is slow on some long texts, and would freeze the tab. */
const MAX_MARKDOWN = 20_000;

export function Prose({ text }: { text: string }) {
  const plain = <p className="plain">{text}</p>;
  if (text.length > MAX_MARKDOWN) return plain;
  return (
    <Boundary fallback={plain}>
      <Suspense fallback={plain}>
        <Markdown text={text} />
      </Suspense>
    </Boundary>
  );
}

/** Laying out megabytes takes seconds, so the rest waits to be asked for. */
const FIRST_SHOWN = 100_000;

/** Text exactly as it is. */
export function Code({ children }: { children: string }) {
  const [all, setAll] = useState(false);
  const cut = !all && children.length > FIRST_SHOWN;
  return (
    <>
      <pre className="code">{cut ? children.slice(0, FIRST_SHOWN) : children}</pre>
      {cut && (
        <button type="button" onClick={() => setAll(true)}>
          Show all {number(children.length)} characters
        </button>
      )}
    </>
  );
}
