// A robot with one hand in an office kitchen. Its contracts say what it can do, and probes look at the world.
import { tool } from "surefoot";
import { z } from "zod";

export const PLACES = ["table", "close counter", "far counter", "trash"];

/** `things` is a list of `{ item, place }`. A thing may also be in the robot's "hand", or with the "person". */
export function kitchen({ robot = "person", things }) {
  const world = { robot, things: structuredClone(things), visited: [robot] };
  const at = (item, place) => world.things.find((thing) => thing.item === item && thing.place === place);
  const lying = (item) =>
    world.things.find((thing) => thing.item === item && !["hand", "person", "trash"].includes(thing.place));
  const go = (place) => {
    world.robot = place;
    world.visited.push(place);
    return `at the ${place}`;
  };
  const move = (item, from, to) => {
    at(item, from).place = to;
    return `${item}: ${to}`;
  };
  const input = z.object({ item: z.string() });

  const tools = [
    tool({
      name: "go",
      description: "Drive to a place",
      input: z.object({ place: z.enum(PLACES) }),
      requires: ["not at(place)"],
      ensures: ["at(place)"],
      run: ({ place }) => go(place),
    }),
    tool({
      name: "find",
      description: "Drive to where an item lies",
      input,
      requires: ["lying(item)", "not near(item)"],
      ensures: ["near(item)"],
      run: ({ item }) => go(lying(item).place),
    }),
    tool({
      name: "pick",
      description: "Pick up an item that is within reach",
      input,
      requires: ["near(item)", "empty()"],
      ensures: ["holding(item)", "not empty()"],
      run: ({ item }) => move(item, world.robot, "hand"),
    }),
    tool({
      name: "put",
      description: "Put down the item in the hand",
      input,
      requires: ["holding(item)"],
      ensures: ["empty()", "not holding(item)"],
      run: ({ item }) => move(item, "hand", world.robot),
    }),
    tool({
      name: "bring",
      description: "Drive to the person with the item in the hand",
      requires: ["not empty()", "not at('person')"],
      ensures: ["at('person')"],
      run: () => go("person"),
    }),
  ];

  const probes = {
    "at(place)": ({ place }) => world.robot === place,
    "lying(item)": ({ item }) => lying(item),
    "near(item)": ({ item }) => at(item, world.robot),
    "holding(item)": ({ item }) => at(item, "hand"),
    "empty()": () => world.things.every(({ place }) => place !== "hand"),
    "on(item, place)": ({ item, place }) => at(item, place),
  };

  return { world, tools, probes, objects: { item: things.map(({ item }) => item) } };
}

export const texts = {
  go: "go to the {place}",
  find: "find the {item}",
  pick: "pick up the {item}",
  put: "put down the {item}",
  bring: "bring it to you",
};

export const examples = [
  {
    goal: "Could I have a banana?",
    steps: ["find the banana", "pick up the banana", "bring it to you", "put down the banana"],
  },
  { goal: "Head over to the far counter", steps: ["go to the far counter"] },
  {
    goal: "Get rid of the napkin",
    steps: ["find the napkin", "pick up the napkin", "go to the trash", "put down the napkin"],
  },
  { goal: "Take hold of the spoon", steps: ["pick up the spoon"] },
  {
    goal: "Leave the mug on the close counter and fetch me some milk",
    steps: [
      ...["find the mug", "pick up the mug", "go to the close counter", "put down the mug"],
      ...["find the milk", "pick up the milk", "bring it to you", "put down the milk"],
    ],
  },
  { goal: "Set the plate down", steps: ["put down the plate"] },
  {
    goal: "The bowl belongs on the table",
    steps: ["find the bowl", "pick up the bowl", "go to the table", "put down the bowl"],
  },
];
