// Small jobs with a catch that the goal does not state. The model learns of it only from a failed check.
import { tool } from "../../dist/index.js";

/** One of three choices works. The check faults a wrong one, and never names the right one. */
function choice(goal, name, param, choices, right, fault) {
  return () => {
    let chosen;
    const input = { type: "object", properties: { [param]: { enum: choices } }, required: [param] };
    const run = (args) => {
      chosen = args[param];
      return "ok";
    };
    const check = () => chosen === right || (chosen ? `${chosen} ${fault}.` : `${name} was not called.`);
    return { goal, tools: [tool({ name, input, idempotent: true, run })], check };
  };
}

/** The call that the goal asks for works only after another. */
function order(goal, name, first, fault) {
  return () => {
    let [ready, called, worked] = [false, false, false];
    const prepare = () => {
      ready = true;
      return "ok";
    };
    const act = () => {
      [called, worked] = [true, ready];
      return "ok";
    };
    const tools = [tool({ name, idempotent: true, run: act }), tool({ name: first, idempotent: true, run: prepare })];
    return { goal, tools, check: () => worked || (called ? fault : `${name} was not called.`) };
  };
}

export const TASKS = [
  choice("Ship the parcel.", "ship", "carrier", ["post", "courier", "freight"], "courier", "does not go there"),
  order("Deploy the site.", "deploy", "build", "The site had not been built when it was deployed."),
  choice("Book a room.", "book", "room", ["north", "south", "attic"], "attic", "is taken"),
  order("Print the report.", "print", "load_paper", "There was no paper in the printer."),
  choice("Pay the bill.", "pay", "method", ["card", "cash", "cheque"], "card", "is not accepted"),
  order("Brew the coffee.", "brew", "fill_water", "There was no water in the machine."),
  choice("Export the chart.", "export", "format", ["png", "pdf", "svg"], "svg", "cannot be opened by the client"),
  order("Open the door.", "open", "unlock", "The door was still locked."),
  choice("Contact the customer.", "contact", "channel", ["email", "phone", "letter"], "phone", "did not reach them"),
  order("Send the contract.", "send", "sign", "The contract went out unsigned."),
  choice("Start the server.", "start", "region", ["east", "west", "central"], "east", "has no capacity"),
  order("Bake the bread.", "bake", "preheat", "The oven was cold."),
];
