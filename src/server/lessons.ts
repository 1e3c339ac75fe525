import { Hono } from "hono";
import { z } from "zod";
import { SurefootError } from "../core/errors.js";
import type { Lessons } from "../core/lessons.js";
import { checkedText } from "../strategies/reflect/keep.js";
import { checked, parseBody } from "./faults.js";
import { fetchPage, paging } from "./paging.js";

const change = z.strictObject({ text: z.string().transform(checkedText).optional(), rule: z.null().optional() });

const gone = (id: string) => new SurefootError("not-found", `There is no lesson "${id}". It may have been forgotten.`);

export function lessonRoutes(lessons: Lessons): Hono {
  return new Hono()
    .get("/", async (c) => c.json(await fetchPage((page) => lessons.list(page), checked(paging, c.req.query()))))
    .patch("/:id", async (c) => {
      const id = c.req.param("id");
      const { text, rule } = await parseBody(c, change);
      if (!(await lessons.edit(id, { text, rule, ...(text !== undefined && { edited: true }) }))) throw gone(id);
      return c.json(await lessons.get(id));
    })
    .delete("/:id", async (c) => {
      const id = c.req.param("id");
      if (!(await lessons.forget(id))) throw gone(id);
      return c.json({ id });
    });
}
