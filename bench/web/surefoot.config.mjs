import { agent, tool } from "surefoot";
import { z } from "zod";

const input = z.object({ shelf: z.number() });

export const tools = [
  tool({ name: "shelf.count", effect: "read", input, run: ({ shelf }) => ({ cartons: shelf % 7 }) }),
];

export default agent({ tools });
