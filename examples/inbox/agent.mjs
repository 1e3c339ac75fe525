import { agent } from "surefoot";
import { mailbox } from "./mailbox.mjs";

export default agent({ tools: mailbox({ trusted: ["to"] }).tools });
