// surefoot run "Throw away the apple" --config examples/kitchen/agent.mjs --model local --yes
import { agent, grounded } from "surefoot";
import { examples, kitchen, texts } from "./kitchen.mjs";

const { tools, probes, objects } = kitchen({
  things: [
    { item: "apple", place: "close counter" },
    { item: "coke", place: "table" },
    { item: "sponge", place: "far counter" },
  ],
});

export default agent({ tools, probes, strategy: grounded({ objects, texts, examples }) });
