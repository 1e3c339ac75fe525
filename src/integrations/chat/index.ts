// Serves an agent to the AI SDK's `useChat`.
import type { Agent } from "../../agent.js";
import { SurefootError } from "../../core/errors.js";
import type { Pending } from "../../core/outcome.js";
import { type Chunk, Encoder } from "./chunks.js";
import { cacheConversations, showRun } from "./conversation.js";
import { defaultStatement, FAILED, type Statement } from "./ending.js";
import { toMessages } from "./history.js";
import { stopWhen } from "./leaving.js";
import { postedIn, Rejection } from "./posted.js";
import { answeredTurn, type Chat, mayDecide, type Person, spokenTurn, type Turn } from "./turn.js";

export type { Receipt } from "./ending.js";
export type { Person } from "./turn.js";

export type ChatOptions = {
  /** Says who sent a request, or gives `undefined` to turn it away. Without it, a chat is open to whoever has its id. */
  identify?: (request: Request) => Person | undefined | PromiseLike<Person | undefined>;
  /** Whether each write waits for the user, and a plan that writes for their review, as in the CLI. */
  askBeforeWrites?: boolean;
  /** Writes the text that follows each answer. By default it lists what was not done. */
  statement?: Statement;
  /** Hears of faults whose cause the client is not told. `console.error` by default. */
  onError?: (error: unknown) => void;
};

const STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache",
  "x-vercel-ai-ui-message-stream": "v1",
  "x-accel-buffering": "no",
};

/** A route: POST continues a chat and streams it, and GET with `?id=` gives its messages so far. */
export function chat(agent: Agent, options: ChatOptions = {}): (request: Request) => Promise<Response> {
  const { identify, askBeforeWrites, statement = defaultStatement, onError = console.error } = options;
  const conversations = cacheConversations(agent, statement);

  async function serve(request: Request): Promise<Response> {
    if (request.method !== "GET" && request.method !== "POST") throw new Rejection(405, "Use GET or POST.");
    const person: Partial<Person> | undefined = identify ? await identify(request) : {};
    if (!person || (identify && !person.name)) throw new Rejection(401, "Sign in first.");
    const posted = request.method === "POST" ? await postedIn(request) : undefined;
    const chatId = posted?.chat ?? new URL(request.url).searchParams.get("id");
    if (!chatId) throw new Rejection(400, "Name the chat, with ?id=.");

    // The client chooses only the end of the id, so it reaches neither another person's chat nor any other run.
    const id = `chat:${encodeURIComponent(person.name ?? "")}:${chatId}`;
    const decides = (asked: Pending) => mayDecide(person, asked);
    if (!posted) {
      const run = await showRun(agent, id);
      const messages = run ? toMessages(run, new Encoder(id, { mayApprove: decides, statement })) : [];
      return Response.json(messages, { headers: { "cache-control": "no-store" } });
    }

    const cached = await conversations.take(id);
    const conversation = Object.assign(cached.value, { mayDecide: decides });
    const context: Chat = { agent, id, person, askBeforeWrites, conversation };
    const turn = "text" in posted ? spokenTurn(context, posted) : answeredTurn(context, posted.answers);
    if (turn.from < turn.to) {
      const encoder = new Encoder(id, { mayApprove: decides, statement });
      const resent = conversation.events.slice(0, turn.to).map((event) => encoder.encode(event));
      return streamed(turn.take, resent.slice(turn.from).flat(), encoder, request.signal, onError);
    }
    // The denial of an expired request comes before the reply that the journal then records.
    if ("text" in posted) conversation.encoder.beginMessage();
    const take: Turn["take"] = async (given) => {
      const outcome = await turn.take(given);
      cached.count(conversation.events.slice(cached.length));
      conversations.giveBack(id, cached);
      return outcome;
    };
    return streamed(take, [], conversation.encoder, request.signal, onError);
  }

  return (request) =>
    serve(request).catch((error) => {
      const { status, message } = toRejection(error, onError);
      return new Response(message, {
        status,
        headers: { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" },
      });
    });
}

/** Answers at the run's first event, so that what is refused before then gets an HTTP status. */
function streamed(
  take: Turn["take"],
  resent: Chunk[],
  encoder: Encoder,
  gone: AbortSignal,
  onError: (error: unknown) => void,
) {
  return new Promise<Response>((respond, refuse) => {
    const left = new AbortController();
    let stream!: ReadableStreamDefaultController<Uint8Array>;
    const body = new ReadableStream({ start: (controller) => (stream = controller), cancel: () => left.abort() });
    let begun = false;
    const write = (line: string) => left.signal.aborted || stream.enqueue(Buffer.from(`data: ${line}\n\n`));
    const send = (chunks: Chunk[]) => {
      const opening: Chunk[] = begun ? [] : [{ type: "start" }, ...resent];
      for (const chunk of [...opening, ...chunks]) write(JSON.stringify(chunk));
      if (!begun) respond(new Response(body, { headers: STREAM_HEADERS }));
      begun = true;
    };
    const end = (chunks: Chunk[]) => {
      send(chunks);
      write("[DONE]");
      if (!left.signal.aborted) stream.close();
    };
    take(stopWhen(AbortSignal.any([gone, left.signal]), (event) => send(encoder.encode(event))))
      .then((outcome) => {
        if (outcome.reason !== "model") return end([...encoder.endMessage(outcome), { type: "finish" }]);
        onError(new Error(outcome.summary));
        end([...encoder.endMessage(outcome), { type: "error", errorText: FAILED }]);
      })
      .catch((error) =>
        begun ? end([{ type: "error", errorText: toRejection(error, onError).message }]) : refuse(error),
      );
  });
}

function toRejection(error: unknown, onError: (error: unknown) => void): Rejection {
  if (error instanceof Rejection) return error;
  const code = error instanceof SurefootError && error.code;
  if (code === "busy") return new Rejection(409, "This chat is still answering. Wait for it to finish.");
  if (code === "usage") return new Rejection(400, (error as Error).message);
  onError(error);
  return new Rejection(500, FAILED);
}
