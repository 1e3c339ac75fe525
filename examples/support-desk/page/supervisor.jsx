import { useActionState } from "react";
import useSWR from "swr";
import { api } from "./routes.js";

export function Supervisor({ token }) {
  const options = { refreshInterval: 1000, dedupingInterval: 0 };
  const { data: requests = [], error } = useSWR("requests", (path) => api(path, { token }), options);
  return (
    <>
      <h1>Refunds to decide</h1>
      {error && <p role="alert">{error.message}. Use the supervisor's address that the server printed.</p>}
      {!error && requests.length === 0 && <p className="note">Nothing is waiting.</p>}
      {requests.map((request) => (
        <Request key={`${request.run} ${request.id}`} token={token} {...request} />
      ))}
    </>
  );
}

function Request({ token, run, id, args }) {
  const [failure, decide, deciding] = useActionState(async (_, fields) => {
    const amount = Number(fields.get("amount"));
    const body = {
      run,
      id,
      approved: fields.has("approve"),
      args: amount === args.amount ? undefined : { ...args, amount },
    };
    return api("requests", { token, body }).then(
      () => null,
      (error) => error.message,
    );
  }, null);
  return (
    <form action={decide}>
      <label>
        Order {args.id}, refund ${" "}
        <input name="amount" type="number" min="0.01" step="0.01" defaultValue={args.amount} required />
      </label>
      <button type="submit" name="approve" disabled={deciding}>
        Approve
      </button>
      <button type="submit" formNoValidate disabled={deciding}>
        Decline
      </button>
      {failure && <p role="alert">{failure}</p>}
    </form>
  );
}
