import { type CompletionContext, type CompletionResult, snippetCompletion } from "@codemirror/autocomplete";
import { markdown } from "@codemirror/lang-markdown";
import { HighlightStyle, type IndentContext, indentService, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import type { Report } from "../../../src/core/problem";
import type { ToolView } from "../../../src/server/views";

const KEYS = {
  id: "names the step and its result",
  call: "one tool call",
  ask: "a question for the person",
  tools: "the tools of an open step",
  output: "a schema for an open step's result",
  when: "a condition",
  for: "repeats the step: item of list",
  expect: "must hold of the result",
  requires: "facts that must hold before",
  retry: "further tries",
  else: "a call that stands in when it fails",
  optional: "a failure stops nothing",
  undo: "takes the write back if the plan fails",
  after: "the ids that it waits for",
};

const KEY_LINE = new RegExp(`^\\s*[-*+] +(?:${Object.keys(KEYS).join("|")}):`);
const LIST_MARKER = /^\s*(?:[-*+]|\d+[.)]) +/;

const colours = HighlightStyle.define([
  { tag: tags.heading, fontWeight: "700" },
  { tag: tags.strong, fontWeight: "700" },
  { tag: tags.monospace, color: "var(--accent)" },
  { tag: [tags.processingInstruction, tags.link], color: "var(--muted)" },
]);

type Hooks = { changed(text: string): void; save(): void; tools(): ToolView[] };

export function planEditor({ changed, save, tools }: Hooks): Extension {
  const autocomplete = (context: CompletionContext) => complete(context, tools());
  const languageData = [{ autocomplete, indentOnInput: new RegExp(`${KEY_LINE.source}$`) }];
  const saveKey = () => {
    save();
    return true;
  };
  return [
    basicSetup,
    // Markdown's own Enter starts a new step, in front of whatever key is typed next.
    markdown({ completeHTMLTags: false, addKeymap: false }),
    indentService.of(indentFor),
    syntaxHighlighting(colours),
    lintGutter(),
    keymap.of([{ key: "Mod-s", run: saveKey }]),
    EditorState.languageData.of(() => languageData),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Plan" }),
    EditorView.cspNonce.of(document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce ?? ""),
    EditorView.updateListener.of(({ docChanged, state, transactions }) => {
      if (docChanged && !transactions.some((one) => one.isUserEvent("reload"))) changed(state.doc.toString());
    }),
  ];
}

/** A key goes under the step above it, however it was indented. Any other new line starts level with that step. */
function indentFor(context: IndentContext, position: number): number {
  const { doc } = context.state;
  const { from, text } = context.lineAt(position, 1);
  for (let line = doc.lineAt(Math.max(0, from - 1)).number; line > 0 && from > 0; line--) {
    const above = doc.line(line).text;
    const marker = KEY_LINE.test(above) ? undefined : LIST_MARKER.exec(above)?.[0];
    if (marker) return KEY_LINE.test(text) ? marker.length : marker.search(/\S/);
  }
  return 0;
}

function complete(context: CompletionContext, tools: ToolView[]): CompletionResult | null {
  const word = context.matchBefore(/[\p{ID_Continue}$.]*/u);
  if (!word || (word.text === "" && !context.explicit)) return null;
  const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
  if (/^\s+[-*+]\s+$/.test(before)) {
    const options = Object.entries(KEYS).map(([label, detail]) => ({ label, detail, apply: `${label}: ` }));
    return { from: word.from, options };
  }
  const key = /\b(call|else|undo):\s*`?$|\b(tools):[^:]*$/i.exec(before);
  if (!key) return null;
  // Fixing the name of a call that already has its arguments must not add more.
  const bare = key[2] !== undefined || context.state.sliceDoc(word.to, word.to + 1) === "(";
  const options = tools.map(({ name, description, writes, input, required }) => {
    const option = { label: name, detail: writes ? "write" : "read", info: `${description}\n${input}`.trim() };
    const fields = required.map((field) => `${field}: #{}`).join(", ");
    return bare ? option : snippetCompletion(`${name}(${fields ? `{ ${fields} }` : "{}"})`, option);
  });
  return { from: word.from, options };
}

const lineOf = (view: EditorView, line: number) =>
  view.state.doc.line(Math.max(1, Math.min(line, view.state.doc.lines)));

export function mark(view: EditorView, { problems, warnings }: Report): void {
  const at = (severity: Diagnostic["severity"]) => (remark: Report["warnings"][number]) => {
    const { from, to, text } = lineOf(view, remark.line);
    return { from: from + (/^[\s*+-]*/.exec(text)?.[0].length ?? 0), to, severity, message: remark.message };
  };
  view.dispatch(setDiagnostics(view.state, [...problems.map(at("error")), ...warnings.map(at("warning"))]));
}

export function goToLine(view: EditorView, line: number): void {
  view.dispatch({ selection: { anchor: lineOf(view, line).to }, scrollIntoView: true });
  view.focus();
}
