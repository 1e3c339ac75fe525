// The customers' routes and the supervisor's.
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { SurefootError } from "surefoot";
import { chat } from "surefoot/chat";
import { z } from "zod";
import { statement } from "./statement.mjs";

const PAGE = 100;
const decision = z.object({ run: z.string(), id: z.string(), approved: z.boolean(), amount: z.number().optional() });

/** `signedIn(request)` gives `{ name, role }`, or `undefined`. */
export function routes({ desk, shop, journal, signedIn }) {
  const route = chat(desk, {
    statement,
    identify(request) {
      const { name } = signedIn(request);
      return { name, input: { customer: name } };
    },
  });

  const only =
    (...roles) =>
    (c, next) => {
      const user = signedIn(c.req.raw);
      if (!roles.includes(user?.role)) throw new HTTPException(user ? 403 : 401, { message: "Sign in first." });
      c.set("user", user);
      return next();
    };

  /** Oldest first. Chats that wait for a customer's answer are paused too, so one page may not be enough. */
  async function listRequests() {
    const heads = [];
    while (heads.length % PAGE === 0) {
      const page = await journal.list({ status: "paused", limit: PAGE, offset: heads.length });
      if (page.length === 0) break;
      heads.push(...page);
    }
    const waiting = heads.filter(({ reason }) => reason === "approval").reverse();
    const runs = await Promise.all(waiting.map(({ id }) => desk.show(id)));
    return runs.flatMap(({ id: run, pending }) => pending.map(({ id, args }) => ({ run, id, args })));
  }

  async function decide({ run, id, approved, amount }, by) {
    const { pending, events } = await desk.show(run);
    const request = pending.find((one) => one.id === id);
    if (!request) throw new HTTPException(409, { message: "This has already been decided." });
    if (!approved) return desk.deny(run, id, { by });
    // A decision is final. Asking the gate first leaves the request open if the amount would be refused.
    const args = { ...request.args, amount };
    const { verdict, reasons } = await desk.decide(request.tool, args, { input: events[0].settings.input });
    if (verdict === "refuse") throw new HTTPException(422, { message: reasons[0].message });
    return desk.approve(run, id, { by, args });
  }

  return new Hono()
    .get("/me", only("customer", "supervisor"), (c) => c.json(c.var.user))
    .all("/chat", only("customer"), (c) => route(c.req.raw))
    .get("/orders", only("customer"), (c) => c.json(shop.ordersOf(c.var.user.name)))
    .get("/requests", only("supervisor"), async (c) =>
      c.json({ requests: await listRequests(), orders: shop.orders() }),
    )
    .post("/requests", only("supervisor"), async (c) => {
      const { data } = decision.safeParse(await c.req.json().catch(() => null));
      if (!data) return c.text("Send { run, id, approved, amount }.", 400);
      const { status } = await decide(data, c.var.user.name);
      return c.json({ status });
    })
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      if (error instanceof SurefootError) return c.text(error.message, 409);
      console.error(error);
      return c.text("Something went wrong.", 500);
    });
}
