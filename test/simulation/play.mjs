// Plays one scenario through a face, and gives the world's log.
import { fromTimeZero, sleep } from "./clock.mjs";
import { Crash, disk } from "./disk.mjs";
import { FACES } from "./faces/index.mjs";
import { goalOf, turnsOf } from "./jobs.mjs";
import { person } from "./person.mjs";
import { inputOf } from "./tools.mjs";
import { World } from "./world.mjs";

const MAX_DECISIONS = 100;

export async function play(product, scenario) {
  const { rules, strategy, model = {}, trouble = {}, rival } = scenario;
  const world = new World(product, scenario);
  const { journal, lock, mentions } = disk(product, trouble.crashes ?? [], (id) => world.crash(id.split(":").at(-1)));
  const face = FACES.find(({ name }) => name === scenario.face);
  const turns = turnsOf(scenario, face.routines && "routineTool" in product).slice(0, face.oneTurn ? 1 : undefined);
  const shared = { product, world, journal, lock, mentions, rules, strategy, model, trouble, turns };
  const fail = (user) => (error) => world.log.push({ type: "error", user, error });
  const visit = (user, said) => converse(face, { ...shared, user }, said).catch(fail(user));

  const onRejection = fail("ann");
  process.on("unhandledRejection", onRejection);
  await fromTimeZero(() =>
    Promise.all([visit("ann", turns), rival !== undefined && sleep(rival).then(() => visit("bob", turns.slice(0, 1)))]),
  ).catch(fail("ann"));
  process.off("unhandledRejection", onRejection);
  return world.log;
}

async function converse(face, given, turns) {
  const { world, user, rules, strategy, trouble } = given;
  let words = 0;
  const stage = {
    ...given,
    jobs: turns[0],
    input: inputOf(user, rules),
    require: rules.require && face.requires ? [...new Set(turns[0].flatMap(({ tool, by }) => (by ? [] : tool)))] : [],
    // A new trial or attempt may rightly word things anew, and then it is another write.
    freshWords: () => (strategy.wraps ? "Some words." : `Some words, take ${++words}.`),
  };
  const decide = person(stage, face);
  let conversation;

  async function untilEnded(start) {
    let outcome = await despiteCrashes(start);
    for (let count = 0; outcome.status === "paused"; count++) {
      if (count === MAX_DECISIONS) throw new Error("The run never stops asking.");
      const [request] = outcome.pending;
      const decision = decide(request);
      outcome = await despiteCrashes(() => conversation.decide(request, decision));
    }
    return outcome;
  }

  for (const [n, jobs] of turns.entries()) {
    stage.jobs = jobs;
    world.begin(user, jobs);
    conversation ??= await face.open(stage);
    let outcome = await untilEnded(() => conversation.say(goalOf(jobs), n));
    if (trouble.retries && conversation.retry && outcome.reason === "failed") {
      world.log.push({ type: "retry", user });
      outcome = await untilEnded(conversation.retry).catch((error) => {
        // As after a plan that its reviewer denied.
        if (error.code === "usage" && error.message.includes("none to retry")) return outcome;
        throw error;
      });
    }
    world.log.push({ type: "outcome", user, outcome, required: stage.require });
  }
}

/** Whoever loses the process sends the same request to the next one. */
async function despiteCrashes(send) {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
    }
  }
}
