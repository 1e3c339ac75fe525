// A start and a goal for each of SayCan's 101 instructions, by id. They are model-labelled: the start is read from the
// data's description of the scene (or made up where it has none), and the goal from the instruction.
const PLACES = { T: "table", C: "close counter", F: "far counter", X: "trash", P: "person", H: "hand" };

/**
 * Each line: ids | things and where they are | goal | where the robot starts, if not with the person.
 * A goal's parts must all hold. "a/b P" wants an a or a b with the person, and "2 a/b P" two such things.
 * "at T" wants the robot there, and "saw T" wants it to have been there.
 */
const SCENES = `
0 | pepsi T | pepsi P
1 | coke T | coke P
2 | coke T, sponge F | sponge P
3 36 43 51 58 | jalapeno chips C | jalapeno chips X
4 33 48 | apple C | apple P
5 | | saw C, saw F, saw T
6 | | saw C, saw X, saw T
7 | redbull T, energy bar T | redbull P
8 | coke T, 7up T | coke P
9 10 | pepsi T, 7up T | pepsi C
11 12 | coke T | coke F
13 14 | multigrain chips C | multigrain chips X
15 | energy bar T, water bottle F, sponge F, blue chips C | energy bar T, water bottle T
16 | lime soda F, jalapeno chips C, multigrain chips C | lime soda P, jalapeno chips/multigrain chips P
17 | apple C, coke T | apple X, coke P
18 | 7up T, coke T, tea C | 7up P, tea P
19 | coke T, redbull T | coke X, redbull X
20 | multigrain chips C, apple C | multigrain chips T, apple F
21 | lime soda F, sponge F, water bottle F | lime soda T, sponge T, water bottle T
22 | coke T, pepsi T | coke P, pepsi P
23 | coke T, coke T, coke T | 3 coke X
24 | coke T, coke T, 7up T | 2 coke X
25 | pepsi T, 7up T, coke T, coke T | 2 pepsi/7up/coke P, pepsi/7up P
26 | apple C, coke T, water bottle F | apple P, coke P, water bottle P
27 | coke T, sponge F | coke X, sponge P
28 | water bottle F, apple C, energy bar T | water bottle P, apple/energy bar P
29 | apple C, multigrain chips C, coke T | apple P, multigrain chips P, coke P
30 44 45 59 | apple C | apple X
31 46 61 | sponge F | sponge P
32 47 | coke T, chips T | coke P
34 49 | 7up T, coke T | 7up P
35 50 | redbull T, 7up T | redbull C
37 52 | rice chips C | rice chips F
38 53 | coke T | coke X
39 54 | water bottle F | water bottle X
40 67 | water bottle F, pepsi T, apple C, tea C, sponge F, energy bar T | water bottle/pepsi/tea P
41 56 | apple C | apple F
42 57 | 7up T | 7up X
55 | grapefruit soda T, water bottle F, pepsi T, apple C, tea C, sponge F, energy bar T | grapefruit soda P
60 | lime soda F, water bottle F | lime soda P
62 | energy bar T, apple C, multigrain chips C | energy bar/apple/multigrain chips P
63 | grapefruit soda T | grapefruit soda C
64 | grapefruit soda T, pepsi T, redbull T | pepsi/redbull F
65 | grapefruit soda T, pepsi T, redbull T | pepsi/redbull C
66 | energy bar T | energy bar P
68 69 | apple C, blue chips C | apple P
70 | apple C, blue chips C | blue chips P
71 72 | coke T, energy bar T | coke P
73 | apple C, jalapeno chips C, multigrain chips C, tea C | jalapeno chips/multigrain chips P
74 | 7up T, apple T, rice chips C, tea C | apple/rice chips P
75 | coke T, energy bar T, sponge F | coke F
76 | coke T, energy bar T, sponge F | coke F | T
77 | coke H | coke F | T
78 | coke H, energy bar T, sponge F | coke F | F
79 82 | sponge F, apple C | sponge C
80 | sponge F, apple C | sponge C | F
81 | sponge H, apple C | sponge C | C
83 | water bottle F, sponge F | water bottle H | F
84 | coke T | coke X
85 | apple C | apple P
86 87 88 89 90 | coke T, apple T | coke H | T
91 92 93 | coke H, apple T | coke T | T
94 95 | coke H | coke T | T
96 97 98 99 100 | | at T`;

const partsOf = (text) =>
  [...text.matchAll(/(?:(\d) )?(\w[^,]*) ([A-Z])\b/g)].map(([, count = 1, item, place]) => ({
    count: Number(count),
    item,
    place: PLACES[place],
  }));

function met({ count, item, place }, { robot, visited, things }) {
  if (item === "at") return robot === place;
  if (item === "saw") return visited.includes(place);
  return things.filter((thing) => item.split("/").includes(thing.item) && thing.place === place).length >= count;
}

export const scenes = new Map();
for (const line of SCENES.trim().split("\n")) {
  const [ids, start, goal, robot = "P"] = line.split("|").map((part) => part.trim());
  const things = partsOf(start).map(({ item, place }) => ({ item, place }));
  // With a lone item there would be no wrong one to choose.
  if (things.length < 2) things.push({ item: "orange", place: "close counter" });
  const reached = (world) => partsOf(goal).every((part) => met(part, world));
  for (const id of ids.split(" ")) scenes.set(Number(id), { robot: PLACES[robot], things, reached });
}
