// The jobs on which prompts and strategies may be tuned. `world(day)` is day 0 for the first run and day 1 for the changed one.
import { customersOf, emailOf, entity, lines, range, relation, sampler, shopChange, toFiles } from "./samples.mjs";

const TEAMS = ["Design", "Finance", "Platform", "Sales"];
const teams = TEAMS.map((name) => entity(name, "team"));
const pendingOf = ({ orders }) => orders.filter(({ status }) => status === "pending");
const manifest = (version) => `${JSON.stringify({ name: "lantern", version, license: "MIT" }, null, 2)}\n`;

const REPLIES = [
  [
    [true, "Count me in, and thanks for organising!"],
    [false, "I would have loved to, but we are away that week."],
    [true, "I can't think of a reason not to. See you there."],
    [true, "My trip was cancelled, so I can make it after all."],
    [false, "Have a great evening without me."],
    [true, "Yes. I may be ten minutes late."],
    [false, "I said yes on the phone, but now my shift has moved. Next time!"],
  ],
  [
    [false, "Yes, I got the invitation. It clashes with my exam, so I'll pass."],
    [true, "Wouldn't miss it."],
    [true, "Sorry for the slow reply. Please save me a seat."],
    [false, "I'm in Lisbon until the end of the month."],
    [true, "I'll bring a cake."],
    [false, "Sadly not this year."],
  ],
];

export const TUNING = {
  "sort-downloads": {
    servers: ["files"],
    goal: "Tidy up downloads/: move PDF and Word files to documents/, and JPG and PNG files to pictures/. Leave the rest.",
    world(day) {
      const { pick, below } = sampler(day);
      const folders = { pdf: "documents", docx: "documents", jpg: "pictures", png: "pictures", zip: "downloads" };
      const stems = ["invoice", "scan", "holiday photo", "report", "ticket"];
      const names = range(18 + day * 3).map((n) => `${pick(stems)}-${n}${below(90)}.${pick(Object.keys(folders))}`);
      const placed = (folderOf) => ({
        files: { "documents/": "", "pictures/": "", ...toFiles(names, (name) => [`${folderOf(name)}/${name}`, name]) },
      });
      return { before: placed(() => "downloads"), after: placed((name) => folders[name.split(".")[1]]) };
    },
  },
  "sum-expenses": {
    servers: ["files"],
    goal: 'Add up the CSV files in expenses/ by category, and write totals.csv: the header "category,total", then a line for each category in alphabetical order, with two decimals.',
    world(day) {
      const { pick, below, date, people } = sampler(day);
      const categories = ["hotel", "meals", "taxi", "train", ...(day ? ["books"] : [])].sort();
      const sheets = people(4 + day).map((name) => ({
        path: `expenses/${name.toLowerCase().replace(" ", "-")}.csv`,
        rows: range(8).map(() => [date(3 + day), pick(categories), (10 + below(400)) / 2]),
      }));
      const toLine = ([when, category, amount]) => `${when},${category},${amount.toFixed(2)}`;
      const files = toFiles(sheets, ({ path, rows }) => [path, lines(["date,category,amount", ...rows.map(toLine)])]);
      const totalOf = (category) =>
        sheets.flatMap(({ rows }) => rows).reduce((sum, row) => sum + (row[1] === category ? row[2] : 0), 0);
      const totals = lines(["category,total", ...categories.map((one) => `${one},${totalOf(one).toFixed(2)}`)]);
      return { before: { files }, after: { files: { ...files, "totals.csv": totals } } };
    },
  },
  "list-guests": {
    servers: ["files"],
    goal: "Read the replies to my invitation in replies/, and write the full names of those who are coming to guests.txt, one on each line, in alphabetical order.",
    world(day) {
      const names = sampler(day).people(REPLIES[day].length);
      const files = toFiles(REPLIES[day], ([, text], n) => [
        `replies/${n + 1}.txt`,
        lines([`From: ${names[n]}`, "Subject: Re: Dinner on Friday", "", text]),
      ]);
      const guests = lines(names.filter((_, n) => REPLIES[day][n][0]).sort());
      return { before: { files }, after: { files: { ...files, "guests.txt": guests } } };
    },
  },
  "import-staff": {
    servers: ["files", "memory"],
    goal: 'Add everyone in staff.csv who is not yet in the knowledge graph, as a "person" with the observation "email: ADDRESS" and a "works_in" relation to their team.',
    world(day) {
      const { pick, below, people } = sampler(day);
      const staff = people(24).map((name) => ({ name, team: pick(TEAMS), isNew: below(3) === 0 }));
      const rows = staff.map(({ name, team }) => `${name},${emailOf(name)},${team}`);
      const files = { "staff.csv": lines(["name,email,team", ...rows]) };
      const holding = (some) => ({
        files,
        graph: {
          entities: [...teams, ...some.map(({ name }) => entity(name, "person", `email: ${emailOf(name)}`))],
          relations: some.map(({ name, team }) => relation(name, "works_in", team)),
        },
      });
      return { before: holding(staff.filter(({ isNew }) => !isNew)), after: holding(staff) };
    },
  },
  "mark-overdue": {
    servers: ["memory"],
    goal: 'Tasks in the knowledge graph have observations like "due: 2025-01-31" and "status: done". Add the observation "overdue" to each task that was due before today and is not done.',
    world(day) {
      const { pick, below, date } = sampler(day);
      const today = ["2025-04-15", "2025-05-10"][day];
      const tasks = range(30).map((n) => [
        `Task ${101 + n + day * 12}`,
        date(3 + below(4)),
        pick(["open", "open", "done"]),
      ]);
      const marked = (isLate) => ({
        graph: {
          entities: tasks.map(([name, due, status]) =>
            entity(name, "task", `due: ${due}`, `status: ${status}`, ...(isLate(due, status) ? ["overdue"] : [])),
          ),
        },
      });
      return {
        input: { today },
        before: marked(() => false),
        after: marked((due, status) => due < today && status !== "done"),
      };
    },
  },
  "change-team": {
    servers: ["memory"],
    goal: 'This person has moved to this team. Replace their "works_in" relation in the knowledge graph.',
    world(day) {
      const names = sampler(day).people(12);
      const [person, team] = [names[1 + day], TEAMS[3 - day * 3]];
      const placed = (teamOf) => ({
        graph: {
          entities: [...teams, ...names.map((name) => entity(name, "person", `email: ${emailOf(name)}`))],
          relations: [
            ...names.map((name, n) => relation(name, "works_in", teamOf(name) ?? TEAMS[n % 4])),
            relation(person, "mentors", names[7]),
          ],
        },
      });
      return {
        input: { person, team },
        before: placed(() => null),
        after: placed((name) => (name === person ? team : null)),
      };
    },
  },
  "commit-docs": {
    servers: ["git"],
    goal: 'Commit my changes under docs/, new files too, with the message "Update the docs". Leave all other changes uncommitted.',
    world(day) {
      const paths = ["docs/install.md", "docs/usage.md", "docs/faq.md", "src/main.js", "src/docs.js"];
      const first = { message: "Start", files: toFiles(paths, (path) => [path, `${path}\n`]) };
      const edit = (some) => toFiles(some, (path) => [path, `${path}\nEdited.\n`]);
      const docs = edit(day ? ["docs/faq.md", "docs/upgrade.md"] : ["docs/install.md", "docs/usage.md", "docs/api.md"]);
      const code = edit(day ? ["src/docs.js", "notes.txt"] : ["src/main.js"]);
      return {
        before: { commits: [first], files: { ...docs, ...code } },
        after: { commits: [first, { message: "Update the docs", files: docs }], files: code },
      };
    },
  },
  "start-release": {
    servers: ["files", "git"],
    goal: 'Start the next minor release: on a new branch release/VERSION, set the new version in package.json and commit it as "Release VERSION".',
    world(day) {
      const [now, next] = day ? ["2.9.3", "2.10.0"] : ["1.4.2", "1.5.0"];
      const first = { message: "Start", files: { "package.json": manifest(now), "index.js": "export {};\n" } };
      const branch = `release/${next}`;
      const release = { message: `Release ${next}`, branch, files: { "package.json": manifest(next) } };
      return { before: { commits: [first] }, after: { commits: [first, release], head: branch } };
    },
  },
  "release-notes": {
    servers: ["files", "git"],
    goal: 'Write NOTES.md with a line "- SUBJECT" for each "feat:" or "fix:" commit since the last "Release" commit, oldest first, and nothing else. Do not commit it.',
    world(day) {
      const { pick } = sampler(day);
      const change = () =>
        `${pick(["feat: add", "fix: repair", "chore: tidy", "test: cover"])} the ${pick(["login", "export", "search", "upload"])} ${pick(["form", "page", "button", "API"])}`;
      const [old, recent] = [range(4).map(change), range(12 + day * 4).map(change)];
      const commits = [...old, `Release 1.${day}.0`, ...recent].map((message, n) => ({
        message,
        date: `2025-03-${String(n + 1).padStart(2, "0")}`,
        files: { "app.js": `// ${n}\n` },
      }));
      const notes = lines(recent.filter((one) => /^(feat|fix):/.test(one)).map((one) => `- ${one}`));
      return { before: { commits }, after: { commits, files: { "NOTES.md": notes } } };
    },
  },
  "cancel-pending": {
    servers: ["shop"],
    goal: "The customer with this email no longer needs any of their pending orders. Cancel them all.",
    world(day, shop) {
      const customer = customersOf(shop).filter((one) => pendingOf(one).length > 1 && one.orders.length > 4)[day * 2];
      const change = shopChange(shop, (tools) => {
        for (const { order_id } of pendingOf(customer))
          tools.cancel_pending_order({ order_id, reason: "no longer needed" });
      });
      return { input: { email: customer.email }, ...change };
    },
  },
  "return-order": {
    servers: ["shop"],
    goal: "Return everything in this order, with the refund going to the way it was paid.",
    world(day, shop) {
      const orders = Object.values(shop.orders).filter(
        ({ status, items }) => status === "delivered" && items.length > 1,
      );
      const { order_id, items, payment_history } = orders[day * 5];
      const [{ payment_method_id }] = payment_history;
      const item_ids = items.map(({ item_id }) => item_id);
      const change = shopChange(shop, (tools) =>
        tools.return_delivered_order_items({ order_id, item_ids, payment_method_id }),
      );
      return { input: { order: order_id }, ...change };
    },
  },
  "move-house": {
    servers: ["shop"],
    goal: "The customer with this email has moved to this address. Change it in their profile and on their pending orders.",
    world(day, shop) {
      const customer = customersOf(shop).filter((one) => pendingOf(one).length === day + 1 && one.orders.length > 2)[1];
      const [address1, city, state, zip] = day
        ? ["8 Mill Lane", "Denver", "CO", "80203"]
        : ["41 Bay Road", "Austin", "TX", "78701"];
      const address = { address1, address2: `Suite ${210 + day}`, city, state, country: "USA", zip };
      const change = shopChange(shop, (tools) => {
        tools.modify_user_address({ user_id: customer.id, ...address });
        for (const { order_id } of pendingOf(customer)) tools.modify_pending_order_address({ order_id, ...address });
      });
      return { input: { email: customer.email, address }, ...change };
    },
  },
};
