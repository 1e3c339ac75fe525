import { useActionState, useState } from "react";
import useSWR from "swr";
import { api } from "./client.js";
import { dollars } from "./dollars.js";

const keyOf = ({ run, id }) => `${run} ${id}`;

export function Supervisor() {
  // Rows are added at the end and never removed, so none moves under the pointer.
  const [rows, setRows] = useState(new Map());
  const { data, error } = useSWR("requests", {
    onSuccess: ({ requests }) => setRows((shown) => new Map([...shown, ...requests.map((one) => [keyOf(one), one])])),
  });
  return (
    <>
      <h1>Refunds to decide</h1>
      {[...rows].map(([key, request]) => (
        <Request
          key={key}
          {...request}
          order={data.orders.find(({ id }) => id === request.args.id)}
          waits={data.requests.some((one) => keyOf(one) === key)}
        />
      ))}
      {error && <p role="alert">This list may be out of date: {error.message}</p>}
      {!error && data?.requests.length === 0 && <p className="note">Nothing is waiting.</p>}
    </>
  );
}

function Request({ run, id, args, order, waits }) {
  const [amount, setAmount] = useState(args.amount);
  const [{ decided, failure }, decide, deciding] = useActionState(async (_, fields) => {
    const approved = fields.has("approve");
    return api("requests", { run, id, approved, amount: Number(amount) }).then(
      () => ({ decided: approved ? `You approved ${dollars(amount)}.` : "You declined it." }),
      (error) => ({ failure: error.message }),
    );
  }, {});
  return (
    <form action={decide} className="request" aria-label={`Order ${order.id}`}>
      <h2>
        Customer {order.customer} asks for {dollars(args.amount)}
      </h2>
      <p>
        Order {order.id}: {order.item}, {dollars(order.total)}
      </p>
      <p>Refunded so far: {dollars(order.refunded)}</p>
      <fieldset disabled={deciding || Boolean(decided) || !waits}>
        <label>
          Refund ${" "}
          <input
            type="number"
            min="0.01"
            step="0.01"
            value={amount}
            onChange={(event) => setAmount(event.target.value)}
            required
          />
        </label>
        <button type="submit" name="approve">
          Approve
        </button>
        <button type="submit" formNoValidate>
          Decline
        </button>
      </fieldset>
      <p role={failure && waits ? "alert" : "status"} className="outcome">
        {deciding ? "Deciding…" : (decided ?? (waits ? failure : "This no longer waits."))}
      </p>
    </form>
  );
}
