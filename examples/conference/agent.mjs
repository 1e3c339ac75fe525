// Reads the site that the input `site` names, and saves abstracts to the file that the input `file` names.
import { writeFile } from "node:fs/promises";
import { parse } from "node-html-parser";
import { agent, tool } from "surefoot";
import { z } from "zod";

const open = tool({
  name: "site.open",
  description: 'Open a page of the site, such as "/". Gives { title, text, links }, where links are paths',
  effect: "read",
  input: z.object({ path: z.string() }),
  async run({ path }, { input, signal }) {
    const url = new URL(path, input.site);
    if (url.origin !== new URL(input.site).origin) throw new Error(`${path} is not on this site.`);
    const response = await fetch(url, { signal, redirect: "error" });
    if (!response.ok) throw new Error(`${response.status} ${response.statusText}: there is no page ${path}`);
    const page = parse(await response.text());
    return {
      title: page.querySelector("h1")?.text ?? "",
      text: page
        .querySelectorAll("p")
        .map(({ text }) => text)
        .join("\n"),
      links: page.querySelectorAll("a[href]").map((link) => link.getAttribute("href")),
    };
  },
});

const save = tool({
  name: "abstracts.save",
  description: "Save the abstracts, and give their number",
  idempotent: true,
  input: z.object({ talks: z.array(z.object({ title: z.string(), text: z.string() })) }),
  async run({ talks }, { input }) {
    await writeFile(input.file, talks.map(({ title, text }) => `## ${title}\n\n${text}\n`).join("\n"));
    return talks.length;
  },
});

export const tools = [open, save];

export default agent({ tools });
