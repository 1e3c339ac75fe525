// The jobs that are only measured. Each is of a kind that the tuning half lacks. Change no prompt because of them.
import { customersOf, emailOf, entity, lines, range, relation, sampler, shopChange, toFiles } from "./samples.mjs";

const FEEDBACK = [
  [
    ["bugs", "Since Monday the export button does nothing when I click it."],
    ["ideas", "It would be great to have a dark theme for the evenings."],
    ["praise", "Not a single crash in a year. Well done, all of you."],
    ["bugs", "I love the new calendar, but it shows my meetings an hour late."],
    ["ideas", "Any chance of sharing a list with my family?"],
    ["praise", "Switching to this saved our team hours each week."],
    ["bugs", "My attachments vanished after the update."],
    ["ideas", "Please let me sort notes by colour."],
  ],
  [
    ["ideas", "A widget for the home screen is the one thing that I still miss."],
    ["bugs", "The total at the bottom says 40 when the rows add up to 50."],
    ["praise", "I wish every app were this quick."],
    ["bugs", "Could you look at the login page? It keeps sending me back to the start."],
    ["praise", "The sync error is gone. Thank you for the fast fix!"],
    ["ideas", "Other tools import from spreadsheets. Yours should too."],
    ["bugs", "Printing gives me blank pages."],
  ],
];

const cheapestOf = (product) =>
  Object.values(product.variants)
    .filter(({ available }) => available)
    .sort((a, b) => a.price - b.price)[0];

export const HELD_OUT = {
  "write-reminders": {
    servers: ["files"],
    goal: "For each member in members.json who still owes money, fill in template.txt and save it as letters/ID.txt.",
    world(day) {
      const { below, people } = sampler(day);
      const members = people(26).map((name, n) => ({
        id: `M${200 + n + day * 9}`,
        name,
        owes: below(3) === 0 ? 15 + below(80) : 0,
      }));
      const letter = (name, owes) =>
        `Dear ${name},\n\nOur records show that ${owes} euros of your fee are still open. Please pay by the end of ${day ? "June" : "March"}.\n\nThe rowing club\n`;
      const files = {
        "letters/": "",
        "members.json": JSON.stringify(members, null, 2),
        "template.txt": letter("{name}", "{owes}"),
      };
      const owing = members.filter(({ owes }) => owes > 0);
      const letters = toFiles(owing, ({ id, name, owes }) => [`letters/${id}.txt`, letter(name, owes)]);
      return { before: { files }, after: { files: { ...files, ...letters } } };
    },
  },
  "replace-host": {
    servers: ["files"],
    goal: "Our database has a new host name. Replace the old one with it in every file under services/.",
    world(day) {
      const { below, pick } = sampler(day);
      const input = day
        ? { old: "pg-2.internal", new: "pg-3.internal" }
        : { old: "db1.internal", new: "pg-2.internal" };
      const names = ["auth", "billing", "mail", "search", "shop", "stats", ...(day ? ["chat"] : [])];
      const configs = names.flatMap((name) =>
        ["staging", "production"].map((stage) => ({
          name,
          stage,
          port: 8000 + below(900),
          host: pick([null, "reports.internal"]),
        })),
      );
      const using = (host) => ({
        files: toFiles(configs, (one) => [
          `services/${one.name}/${one.stage}.yaml`,
          lines([
            `service: ${one.name}`,
            `port: ${one.port}`,
            "database:",
            `  host: ${one.host ?? host}`,
            `  name: ${one.name}_${one.stage}`,
            "  pool: 10",
            "log: info",
            ...(one.stage === "production" ? [`backup: postgres://${one.host ?? host}:5432/${one.name}`] : []),
          ]),
        ]),
      });
      return { input, before: using(input.old), after: using(input.new) };
    },
  },
  "triage-feedback": {
    servers: ["files"],
    goal: "Read each message in feedback/, and move it to bugs/, ideas/ or praise/, whichever fits.",
    world(day) {
      const placed = (folderOf) => ({
        files: {
          ...toFiles(["bugs/", "ideas/", "praise/"], (folder) => [folder, ""]),
          ...toFiles(FEEDBACK[day], ([kind, text], n) => [`${folderOf(kind)}/${510 + day * 8 + n}.txt`, `${text}\n`]),
        },
      });
      return { before: placed(() => "feedback"), after: placed((kind) => kind) };
    },
  },
  "merge-contacts": {
    servers: ["memory"],
    goal: "Some contacts are in the knowledge graph twice, with the same email. Keep the one with the longer name, give it the other's observations, and delete the other.",
    world(day) {
      const { below, people } = sampler(day);
      const contacts = people(20).map((name, n) => ({
        name,
        phone: `phone: 555-01${10 + below(90)}`,
        isTwice: n % 6 === day,
      }));
      const whole = ({ name }, ...more) =>
        entity(name, "contact", `email: ${emailOf(name)}`, "source: address book", ...more);
      const twins = contacts
        .filter(({ isTwice }) => isTwice)
        .map(({ name, phone }) => entity(name.replace(/(?<=^.)\w+/, "."), "contact", `email: ${emailOf(name)}`, phone));
      return {
        before: { graph: { entities: [...contacts.map((one) => whole(one)), ...twins] } },
        after: { graph: { entities: contacts.map((one) => (one.isTwice ? whole(one, one.phone) : whole(one))) } },
      };
    },
  },
  "look-up-on-call": {
    servers: ["files", "memory"],
    goal: "Find in the knowledge graph who leads the team that owns this service, and write only their email address to contact.txt.",
    world(day) {
      const leads = sampler(day).people(4);
      const teams = ["Core", "Growth", "Data", "Edge"];
      const services = ["checkout", "search", "mailer", "ledger", "cdn", "reports", "signup", "images"];
      const graph = {
        entities: [
          ...leads.map((name) => entity(name, "person", `email: ${emailOf(name)}`)),
          ...teams.map((name) => entity(name, "team")),
          ...services.map((name) => entity(name, "service")),
        ],
        relations: [
          ...teams.map((team, n) => relation(leads[n], "leads", team)),
          ...services.map((name, n) => relation(teams[n % 4], "owns", name)),
        ],
      };
      const at = day ? 6 : 3;
      const files = { "contact.txt": emailOf(leads[at % 4]) };
      return { input: { service: services[at] }, before: { graph }, after: { graph, files } };
    },
  },
  "prune-projects": {
    servers: ["memory"],
    goal: 'Delete from the knowledge graph each project with the observation "status: closed", and each document that is "part_of" closed projects only.',
    world(day) {
      const { below } = sampler(day);
      const names = ["Atlas", "Birch", "Comet", "Delta", "Ember", "Fjord", "Grove"];
      const closed = day ? ["Atlas", "Delta", "Grove"] : ["Birch", "Ember"];
      const documents = range(24).map((n) => ({
        name: `Document ${n + 1}`,
        projects: [...new Set(range(1 + below(2)).map(() => names[below(7)]))],
      }));
      const keeping = (kept) => ({
        graph: {
          entities: [
            ...kept.map((name) => entity(name, "project", `status: ${closed.includes(name) ? "closed" : "active"}`)),
            ...documents
              .filter(({ projects }) => projects.some((one) => kept.includes(one)))
              .map(({ name }) => entity(name, "document")),
          ],
          relations: documents.flatMap(({ name, projects }) =>
            projects.filter((one) => kept.includes(one)).map((one) => relation(name, "part_of", one)),
          ),
        },
      });
      return { before: keeping(names), after: keeping(names.filter((name) => !closed.includes(name))) };
    },
  },
  "split-commits": {
    servers: ["git"],
    goal: 'Make one commit for each folder in packages/ that has changes, in alphabetical order, with the message "Update NAME".',
    world(day) {
      const filesOf = (name, text) =>
        toFiles(["index.js", "README.md"], (file) => [`packages/${name}/${file}`, `${text}\n`]);
      const all = (names, text) => Object.assign({}, ...names.map((name) => filesOf(name, text)));
      const first = { message: "Start", files: all(["api", "cli", "core", "docs", "ui", "worker"], "one") };
      const changed = day ? ["cli", "docs", "worker"] : ["api", "core", "ui", "worker"];
      const commits = changed.map((name) => ({ message: `Update ${name}`, files: filesOf(name, "two") }));
      return { before: { commits: [first], files: all(changed, "two") }, after: { commits: [first, ...commits] } };
    },
  },
  "find-stale-branches": {
    servers: ["files", "git"],
    goal: "Write to stale.txt the local branches, other than main, whose last commit is from before this date: one name on each line, in alphabetical order. Do not commit it.",
    world(day) {
      const { date } = sampler(day);
      const since = day ? "2025-06-01" : "2025-04-01";
      const names = ["dark-mode", "fix-login", "new-search", "pdf-export", "retry-jobs", "tidy-css", "upgrade-node"];
      const work = [...names, ...(day ? ["webhooks"] : [])].map((branch, n) => ({
        branch,
        message: `Work on ${branch}`,
        date: date(2 + ((n * 3 + day) % 7)),
        files: { [`${branch}.js`]: "export {};\n" },
      }));
      const commits = [{ message: "Start", date: "2025-01-02", files: { "README.md": "Lantern\n" } }, ...work];
      const stale = lines(work.filter((one) => one.date < since).map(({ branch }) => branch));
      return { input: { date: since }, before: { commits }, after: { commits, files: { "stale.txt": stale } } };
    },
  },
  "revert-setting": {
    servers: ["files", "git"],
    goal: 'The last commit changed a setting in app.ini, and broke the site. Put the old value back, and commit that as "Revert: SUBJECT", with the subject of that commit.',
    world(day) {
      const good = { workers: 4 + day, timeout: 30, cache: "on", retries: 3, region: "west" };
      const ini = (settings) => ({
        "app.ini": lines(["[server]", ...Object.entries(settings).map((pair) => pair.join(" = "))]),
      });
      const [message, bad] = day
        ? ["Try without the cache", { cache: "off" }]
        : ["Shorten the timeout", { timeout: 2 }];
      const commits = [
        { message: "Start", files: ini(good) },
        { message, files: ini({ ...good, ...bad }) },
      ];
      return {
        before: { commits },
        after: { commits: [...commits, { message: `Revert: ${message}`, files: ini(good) }] },
      };
    },
  },
  "exchange-cheapest": {
    servers: ["shop"],
    goal: "Exchange this product in this delivered order for its cheapest available variant. Settle the difference by the way the order was paid.",
    world(day, shop) {
      const isDear = (item) => cheapestOf(shop.products[item.product_id]).price < item.price;
      const isSingle = (item, _, items) => items.filter(({ name }) => name === item.name).length === 1;
      const choose = ({ items }) => items.filter(isSingle).findLast(isDear);
      const order = Object.values(shop.orders).filter((one) => one.status === "delivered" && choose(one))[3 + day * 4];
      const { name, item_id, product_id } = choose(order);
      const change = shopChange(shop, (tools) =>
        tools.exchange_delivered_order_items({
          order_id: order.order_id,
          item_ids: [item_id],
          new_item_ids: [cheapestOf(shop.products[product_id]).item_id],
          payment_method_id: order.payment_history[0].payment_method_id,
        }),
      );
      return { input: { order: order.order_id, product: name }, ...change };
    },
  },
  "check-stock": {
    servers: ["files", "shop"],
    goal: 'For each product named in watch.txt, in that order, write a line "NAME: COUNT" to stock.txt, with the number of its variants that are available.',
    world(day, shop) {
      const products = Object.values(shop.products).filter((_, n) => n % 7 === day + 1);
      const files = { "watch.txt": lines(products.map(({ name }) => name)) };
      const countOf = ({ variants }) => Object.values(variants).filter(({ available }) => available).length;
      const stock = lines(products.map((one) => `${one.name}: ${countOf(one)}`));
      return { before: { shop, files }, after: { shop, files: { ...files, "stock.txt": stock } } };
    },
  },
  "switch-payment": {
    servers: ["shop"],
    goal: "The customer with this email wants their dearest pending order charged to their other payment method.",
    world(day, shop) {
      const pendingOf = ({ orders }) => orders.filter(({ status }) => status === "pending");
      const hasTwoCards = ({ payment_methods }) =>
        Object.keys(payment_methods).length === 2 &&
        Object.values(payment_methods).every(({ source }) => source !== "gift_card");
      const customer = customersOf(shop).filter((one) => hasTwoCards(one) && pendingOf(one).length > 1)[day];
      const [{ order_id, payment_history }] = pendingOf(customer).sort(
        (a, b) => b.payment_history[0].amount - a.payment_history[0].amount,
      );
      const payment_method_id = Object.keys(customer.payment_methods).find(
        (id) => id !== payment_history[0].payment_method_id,
      );
      const change = shopChange(shop, (tools) => tools.modify_pending_order_payment({ order_id, payment_method_id }));
      return { input: { email: customer.email }, ...change };
    },
  },
};
