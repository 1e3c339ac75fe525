// A face is one way to use Surefoot. It has:
//   name, weight      its share of the scenarios
//   open(stage)       gives { say(text, turn), decide(request, decision) }, which each give an outcome or throw a Crash,
//                     and retry() if a failed run can be tried again
//   strategies        whether Surefoot runs the loop, and so has strategies, sub-agents and `askBeforeWrites`
//   edits, requires   whether a person can edit a call, and whether a run can have requirements
//   routines          whether a job can be given to a routine
//   oneTurn           whether it cannot hear the person speak again
//   isIn(product)     whether this copy of the package has it, if not every release does
import { agentFace } from "./agent.mjs";
import { chatFace } from "./chat.mjs";
import { gatewayFace } from "./gateway.mjs";
import { guardFace } from "./guard.mjs";
import { sessionFace } from "./session.mjs";

export const FACES = [agentFace, chatFace, guardFace, sessionFace, gatewayFace];
