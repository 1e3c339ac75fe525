import { describe, expect, test } from "vitest";
import { isFlowchart, readFlowchart } from "./read.js";

async function edges(text: string) {
  const { flowchart, problems } = await readFlowchart(text);
  expect(problems).toEqual([]);
  return flowchart.edges.map(({ from, to, label }) => `${from}>${to}${label && `:${label}`}`);
}

const problems = async (text: string) => (await readFlowchart(text)).problems;

describe("Mermaid", () => {
  test("reads both label forms, chains, & and loops", async () => {
    const text = "flowchart TD\n a -->|yes| b -- no --> c\n a & b --> d\n d -.-> a\n c ==> e";
    expect(await edges(text)).toEqual(["a>b:yes", "b>c:no", "a>d", "b>d", "d>a", "c>e"]);
  });

  test("an invisible link is no edge, and a double arrow is two", async () => {
    expect(await edges("graph LR\n a ~~~ b\n b <--> c")).toEqual(["b>c", "c>b"]);
  });

  test("an edge to a subgraph enters at its start, and one from it leaves at its end", async () => {
    const text = "flowchart TD\n a --> S --> z\n subgraph S\n b --> T\n subgraph T\n c --> d\n end\n end";
    expect(await edges(text)).toEqual(["a>b", "d>z", "b>c", "c>d"]);
  });

  test("a subgraph that is one loop is entered at its first node", async () => {
    expect(await edges("flowchart TD\n a --> S\n subgraph S\n b --> c\n c --> b\n end")).toContain("a>b");
  });

  test("a node has its text as drawn, at the line that gives it", async () => {
    const { flowchart } = await readFlowchart('graph TD\n a --> b\n b{"Is it <b>#quot;new#quot;</b><br/>or 旧?"}');
    expect(flowchart.nodes[1]).toEqual({ id: "b", text: 'Is it "new" or 旧?', line: 3, shape: "decision" });
  });

  test("bad syntax is a problem at its line", async () => {
    expect(await problems("flowchart TD\n a --> b\n b --> end")).toMatchObject([{ code: "syntax", line: 3 }]);
  });
});

describe("DOT", () => {
  test("reads chains, groups, ports, subgraphs and default labels", async () => {
    const text = `/* c */ \ndigraph { a:s -> {b c} -> d [label="x\\ny"]; subgraph { edge [label=k]; d -> e } e -> f }`;
    expect(await edges(text)).toEqual(["a>b:x y", "a>c:x y", "b>d:x y", "c>d:x y", "d>e:k", "e>f"]);
  });

  test("edges point the way that they are drawn", async () => {
    const text = "digraph { a -> b [dir=back]; b -> c [style=invis]; c -> d [dir=both] }";
    expect(await edges(text)).toEqual(["b>a", "c>d", "d>c"]);
  });

  test("an undirected graph and bad syntax are problems", async () => {
    expect(await problems("graph G {\n a -- b }")).toMatchObject([{ message: expect.stringMatching(/digraph/) }]);
    expect(await problems("digraph {\n a ->\n}")).toMatchObject([{ code: "syntax", line: 3 }]);
  });
});

describe("a file as people save it", () => {
  const charts = ["flowchart TD\n  a -->|yes| b\n", 'digraph {\n  a -> b [label="yes"]\n}\n'];
  const savings: Record<string, (text: string) => string> = {
    "a BOM": (text) => `\uFEFF${text}`,
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    tabs: (text) => text.replaceAll("  ", "\t"),
    "wide spaces": (text) => text.replaceAll("  ", "\u3000"),
    "a title": (text) => `退款流程\n\n${text}`,
    "a comment": (text) => `// Refunds\n${text}`,
    "front matter": (text) => `---\ntitle: Refunds\n---\n${text}`,
    "another case": (text) => text.replace("flowchart TD", "Flowchart td").replace("digraph", "Digraph"),
    Markdown: (text) => `# Refunds\n\n\`\`\`sh\nls\n\`\`\`\n\n\`\`\`mermaid\n${text}\`\`\`\nThanks.`,
  };
  test.each(Object.entries(savings))("with %s reads as the clean one", async (_, save) => {
    for (const chart of charts) {
      expect(isFlowchart(save(chart))).toBe(true);
      expect(await edges(save(chart))).toEqual(["a>b:yes"]);
    }
  });

  test("lines are those of the Markdown file", async () => {
    expect(await problems("# T\n\n```mermaid\ngraph TD\n a --> end\n```")).toMatchObject([{ line: 5 }]);
  });

  test("no chart, two charts and a huge chart are refused", async () => {
    const fenced = "```\ngraph TD\n a --> b\n```\n";
    const many = Array.from({ length: 80 }, (_, n) => `n${n}`);
    expect(await problems("- [ ] A plan")).toMatchObject([{ message: expect.stringMatching(/no flowchart/) }]);
    expect(await problems(fenced + fenced)).toMatchObject([{ line: 5, message: expect.stringMatching(/second/) }]);
    expect(await problems(`digraph { {${many.join(" ")}} -> {${many.join(" ")}} }`)).toMatchObject([
      { message: expect.stringMatching(/5000/) },
    ]);
    expect((await problems(`graph TD\n${many.join(" & ")} --> ${many.join(" & ")}`))[0]?.message).toMatch(/5,?000/);
  });
});
