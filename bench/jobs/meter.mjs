// Stands between an episode and an OpenAI-compatible endpoint, and counts what every arm sends and gets in the same way.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const CHARACTERS_PER_TOKEN = 4;
const toTokens = (characters) => Math.ceil(characters / CHARACTERS_PER_TOKEN);

function sharedLength(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The input tokens of one episode's requests. A prefix counts as cached if an earlier one of them began with it. */
export function countInput(requests) {
  const prompts = requests.map(({ tools, response_format, messages }) =>
    JSON.stringify([tools, response_format, messages]),
  );
  let [all, uncached] = [0, 0];
  for (const [n, prompt] of prompts.entries()) {
    const cached = Math.max(0, ...prompts.slice(0, n).map((earlier) => sharedLength(prompt, earlier)));
    all += toTokens(prompt.length);
    uncached += toTokens(prompt.length - cached);
  }
  return { all, uncached };
}

export async function startMeter(baseURL, apiKey) {
  const requests = [];
  let output = 0;
  const server = createServer(async (request, response) => {
    try {
      const body = await text(request);
      requests.push(JSON.parse(body));
      const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
      const reply = await fetch(baseURL + request.url, { method: "POST", headers, body });
      response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") }).flushHeaders();
      let whole = "";
      for await (const chunk of reply.body.pipeThrough(new TextDecoderStream())) {
        whole += chunk;
        response.write(chunk);
      }
      output += Number([...whole.matchAll(/"completion_tokens": ?(\d+)/g)].at(-1)?.[1] ?? 0);
      response.end();
    } catch (error) {
      response.destroy(error);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.close().closeAllConnections();
      const { all, uncached } = countInput(requests);
      return { calls: requests.length, tokens: all + output, uncached: uncached + output };
    },
  };
}
