import { useChat } from "@ai-sdk/react";
import { useState } from "react";
import Markdown from "react-markdown";
import gfm from "remark-gfm";
import useSWR from "swr";
import { headers } from "./client.js";
import { dollars } from "./dollars.js";

/** The route keeps each customer's chats apart, so one id serves them all, in any tab. */
const id = "support";

export function Customer() {
  const [draft, setDraft] = useState("");
  const [lastSent, setLastSent] = useState();
  const { messages, setMessages, sendMessage, regenerate, stop, status, error } = useChat({
    id,
    onData({ type, data }) {
      if (type === "data-draft")
        setDraft((shown) => (data.restart ? "" : shown) + (data.kind === "text" ? data.text : ""));
    },
    onFinish: () => setDraft(""),
  });
  const streaming = status === "submitted" || status === "streaming";
  // The journal has the conversation, so it survives a reload and shows what a supervisor decides.
  const { mutate } = useSWR(streaming ? null : `chat?id=${id}`, { onSuccess: setMessages });
  // A poll that is still on its way would replace the turn that starts now. SWR drops one that began before a mutation.
  const dropPolls = () => mutate((stored) => stored, { revalidate: false });

  const receipt = messages.at(-1)?.parts.find(({ type }) => type === "data-receipt")?.data;
  const working = streaming || receipt?.reason === "running";
  const waiting = !streaming && receipt?.status === "paused" && receipt.reason !== "question";
  const unsent = lastSent && !messages.some((message) => message.id === lastSent.id);
  const cutShort = receipt ? ["model", "interrupted"].includes(receipt.reason) : error;

  function send(message) {
    dropPolls();
    setLastSent(message);
    sendMessage(message, { headers });
  }
  function retry() {
    // A message that is sent again keeps its id, so the route acts on it only once.
    if (unsent) return send(lastSent);
    dropPolls();
    regenerate({ headers });
  }
  const submit = (fields) => send({ id: crypto.randomUUID(), parts: [{ type: "text", text: fields.get("text") }] });

  return (
    <div className="chat">
      <h1>Support desk</h1>
      <Orders />
      <div className="scroller">
        <div role="log">
          {messages.length === 0 && <p className="note">Ask about an order, or for a refund.</p>}
          {messages.map((message) => (
            <Message key={message.id} {...message} />
          ))}
          {draft && <p className="assistant draft">{draft}</p>}
        </div>
      </div>
      <p role="status" className="note">
        {working ? "Working…" : waiting && "Waiting for a supervisor…"}
      </p>
      {!streaming && (unsent || cutShort) && (
        <p role="alert">
          {unsent ? `Not sent: "${lastSent.parts[0].text}"` : "The reply did not finish."}{" "}
          <button type="button" onClick={retry} disabled={working || waiting}>
            Try again
          </button>
        </p>
      )}
      <form action={submit}>
        <input
          name="text"
          aria-label="Your message"
          placeholder="Your message"
          autoComplete="off"
          pattern=".*\S.*"
          required
        />
        {streaming && (
          <button type="button" onClick={stop}>
            Stop
          </button>
        )}
        <button type="submit" disabled={working || waiting}>
          Send
        </button>
      </form>
    </div>
  );
}

function Orders() {
  const { data: orders = [] } = useSWR("orders");
  return (
    <table>
      <caption>Your orders</caption>
      <tbody>
        {orders.map(({ id, item, total, refunded, status }) => (
          <tr key={id}>
            <th>{id}</th>
            <td>{item}</td>
            <td>{dollars(total)}</td>
            <td>{refunded > 0 ? `${dollars(refunded)} refunded` : status}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Message({ role, parts }) {
  const texts = parts.filter(({ type }) => type === "text");
  const statement = texts.find((part) => part.providerMetadata?.surefoot?.statement)?.text;
  const words = texts.find((part) => !part.providerMetadata)?.text;
  if (role === "user") return <p className="user">{words}</p>;
  return (
    <>
      {words && (
        <div className="assistant">
          {/* An image's address could carry data out with no click. */}
          <Markdown remarkPlugins={[gfm]} disallowedElements={["img"]}>
            {words}
          </Markdown>
        </div>
      )}
      {statement && <p className="statement">{statement}</p>}
    </>
  );
}
