import { agent } from "../../dist/index.js";
import { TOOLS } from "./plans.mjs";

export default agent({ tools: TOOLS });
