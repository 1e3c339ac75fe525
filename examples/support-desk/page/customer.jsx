import { useChat } from "@ai-sdk/react";
import { useEffect, useRef } from "react";
import useSWR from "swr";
import { api } from "./routes.js";

const STATES = {
  "input-available": "waiting",
  "output-available": "done",
  "output-error": "not done",
  "output-denied": "declined",
};

export function Customer({ id }) {
  const { messages, setMessages, sendMessage, regenerate, status, error } = useChat({ id });
  const streaming = status === "submitted" || status === "streaming";
  const reason = messages.at(-1)?.parts.find(({ type }) => type === "data-receipt")?.data.reason;
  const elsewhere = !streaming && (reason === "approval" || reason === "running");
  // The journal has the conversation, so it survives a reload and shows what a supervisor decides.
  useSWR(streaming || (messages.length > 0 && !elsewhere) ? null : `chat?id=${id}`, api, {
    refreshInterval: elsewhere ? 1000 : 0,
    dedupingInterval: 0,
    onSuccess: (history) => setMessages((shown) => (history.length >= shown.length ? history : shown)),
  });
  const { data: orders = [] } = useSWR("orders", api, { refreshInterval: 1000, dedupingInterval: 0 });
  const form = useRef();
  useEffect(() => void (messages.length > 0 && form.current.scrollIntoView()), [messages]);

  return (
    <>
      <h1>Support desk</h1>
      <table>
        <caption>Your orders</caption>
        <tbody>
          {orders.map((order) => (
            <tr key={order.id}>
              <th>{order.id}</th>
              <td>{order.item}</td>
              <td>${order.total}</td>
              <td>{order.refunded > 0 ? `$${order.refunded} refunded` : order.status}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <div role="log">
        {messages.length === 0 && (
          <p className="note">Try "Refund order A1". Refunds over $100 wait for a supervisor.</p>
        )}
        {messages.map((message) => (
          <div key={message.id} className={message.role}>
            {message.parts.map((part) => (
              <Part key={part.toolCallId ?? part.type} part={part} />
            ))}
          </div>
        ))}
      </div>
      <p role="status" className="note">
        {reason === "approval" && !streaming ? "Waiting for a supervisor…" : (streaming || elsewhere) && "Working…"}
      </p>
      {!streaming && (error || reason === "interrupted" || reason === "model") && (
        <p role="alert">
          {error?.message ?? "The answer was cut short."}{" "}
          <button type="button" onClick={() => regenerate()}>
            Retry
          </button>
        </p>
      )}
      <form ref={form} action={(fields) => void sendMessage({ text: fields.get("text") })}>
        <input name="text" aria-label="Your message" placeholder="Your message" autoComplete="off" required />
        <button type="submit" disabled={streaming || elsewhere}>
          Send
        </button>
      </form>
    </>
  );
}

function Part({ part }) {
  if (part.type === "text") return <p>{part.text}</p>;
  if (part.type === "data-receipt") {
    return (
      <details className="note">
        <summary>Receipt: {part.data.status}</summary>
        <p>{part.data.summary}</p>
      </details>
    );
  }
  return (
    <p className="note">
      <code>
        {part.type.replace("tool-", "")} {Object.values(part.input ?? {}).join(" ")}
      </code>{" "}
      {STATES[part.state]}
    </p>
  );
}
