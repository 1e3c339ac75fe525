// Resources and prompts. They change nothing, so they pass the gateway without the gate.
import {
  type Client,
  type CompleteRequestParams,
  type GetPromptRequestParams,
  ProtocolError,
  ProtocolErrorCode,
  type RequestOptions,
  UriTemplate,
} from "@modelcontextprotocol/client";
import type { Caller } from "./caller.js";
import type { Upstream } from "./upstream.js";

/** A server that is slower than this is left out of a list, so that it takes only its own part with it. */
const LISTING = { cacheMode: "bypass", timeout: 10_000 } as const;

export class Content {
  readonly #upstreams: readonly Upstream[];

  constructor(upstreams: readonly Upstream[]) {
    this.#upstreams = upstreams;
  }

  async listResources() {
    return this.#gather("resources", async (client) => (await client.listResources({}, LISTING)).resources);
  }

  async listTemplates() {
    return this.#gather(
      "resources",
      async (client) => (await client.listResourceTemplates({}, LISTING)).resourceTemplates,
    );
  }

  /** As with tools, a prompt keeps its name, and is `server.name` on a clash. */
  async listPrompts() {
    const all = await this.#gather("prompts", async (client) => (await client.listPrompts({}, LISTING)).prompts);
    return all.map(({ upstream, item }) => {
      const clashes = all.some((other) => other.upstream !== upstream && other.item.name === item.name);
      return { upstream, item, name: clashes ? `${upstream.connection.name}.${item.name}` : item.name };
    });
  }

  async read(caller: Caller, uri: string) {
    return this.#tryEach(uri, (upstream) =>
      this.#send(upstream, caller, (client, more, options) =>
        client.request({ method: "resources/read", params: { uri, ...more } }, options),
      ),
    );
  }

  watch(uri: string): Promise<() => void> {
    return this.#tryEach(uri, (upstream) => upstream.watch(uri));
  }

  async getPrompt(caller: Caller, params: GetPromptRequestParams) {
    const { upstream, item } = await this.#findPrompt(params.name);
    return this.#send(upstream, caller, (client, more, options) =>
      client.getPrompt({ name: item.name, arguments: params.arguments, ...more }, options),
    );
  }

  async complete(caller: Caller, { ref, argument, context }: CompleteRequestParams) {
    const ask = async (upstream: Upstream, named: typeof ref) => {
      if (!upstream.capabilities.completions) return { completion: { values: [] } };
      return this.#send(upstream, caller, (client, _, options) =>
        client.complete({ ref: named, argument, context }, options),
      );
    };
    if (ref.type === "ref/resource") return this.#tryEach(ref.uri, (upstream) => ask(upstream, ref));
    const { upstream, item } = await this.#findPrompt(ref.name);
    return ask(upstream, { ...ref, name: item.name });
  }

  #send<T>(
    upstream: Upstream,
    caller: Caller,
    request: (client: Client, more: object, options: RequestOptions) => Promise<T>,
  ) {
    return upstream.relay(caller, (more, options) =>
      upstream.connection.use((client) => request(client, more, options)),
    );
  }

  async #findPrompt(name: string) {
    const found = (await this.listPrompts()).find((one) => one.name === name);
    if (!found) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no prompt "${name}".`);
    return found;
  }

  /** A server can have resources that it does not list, such as those that its tools link to. */
  async #tryEach<T>(uri: string, attempt: (upstream: Upstream) => Promise<T>): Promise<T> {
    const all = this.#having("resources");
    const owners = all.length > 1 ? await this.#findOwners(uri) : [];
    let failure: unknown = new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no resource ${uri}.`, { uri });
    for (const upstream of owners.length > 0 ? new Set(owners) : all) {
      try {
        return await attempt(upstream);
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }

  async #findOwners(uri: string): Promise<Upstream[]> {
    const [resources, templates] = await Promise.all([this.listResources(), this.listTemplates()]);
    return [
      ...resources.filter(({ item }) => item.uri === uri),
      ...templates.filter(({ item }) => fits(item.uriTemplate, uri)),
    ].map(({ upstream }) => upstream);
  }

  async #gather<T>(kind: "resources" | "prompts", list: (client: Client) => Promise<T[]>) {
    const lists = this.#having(kind).map(async (upstream) => {
      const items = await upstream.connection.use(list).catch(() => []);
      return items.map((item) => ({ upstream, item }));
    });
    return (await Promise.all(lists)).flat();
  }

  #having(kind: "resources" | "prompts"): Upstream[] {
    return this.#upstreams.filter(({ capabilities }) => capabilities[kind]);
  }
}

function fits(template: string, uri: string): boolean {
  try {
    return template === uri || new UriTemplate(template).match(uri) !== null;
  } catch {
    return false;
  }
}
