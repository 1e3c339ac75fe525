// A small conference site. Its agenda used to be at /agenda, and only the home page knows where it went.
import { once } from "node:events";
import { createServer } from "node:http";

const TALKS = {
  "/talks/retries": ["When not to retry", "A write that timed out may have happened. We look at what to do next."],
  "/talks/queues": ["Queues that drain", "Three ways to bound a queue, and what each does under overload."],
  "/talks/clocks": ["Clocks & replays", "Why a replayed program must never read the clock, and what it reads instead."],
};

const link = (href, text) => `<a href="${href}">${text.replaceAll("&", "&amp;")}</a>`;

const PAGES = {
  "/": ["Systems Day", `${link("/venue", "Venue")} ${link("/2026/programme", "Programme")}`],
  "/venue": ["Venue", "<p>The old town hall.</p>"],
  "/2026/programme": [
    "Programme",
    Object.entries(TALKS)
      .map(([href, [title]]) => link(href, title))
      .join(""),
  ],
  ...Object.fromEntries(Object.entries(TALKS).map(([href, [title, text]]) => [href, [title, `<p>${text}</p>`]])),
};

export async function serve(port) {
  const server = createServer((request, response) => {
    const [title, body] = PAGES[request.url] ?? ["Not found", link("/", "Home")];
    response.writeHead(request.url in PAGES ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
    response.end(`<!doctype html><h1>${title.replaceAll("&", "&amp;")}</h1>${body}`);
  }).listen(port, "127.0.0.1");
  await once(server, "listening");
  return server;
}

if (process.argv[1] === import.meta.filename) {
  const server = await serve(8123);
  console.log(`The site is at http://127.0.0.1:${server.address().port}`);
}
