// The journal of a project that names none. It lies beside the config, so one config and id mean one run in any folder.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { sqlite } from "../adapters/sqlite/index.js";
import { SurefootError } from "../core/errors.js";
import { inListOrder, type Journal, type RunHead, type RunQuery } from "../core/journal.js";
import type { Lessons } from "../core/lessons.js";
import { RunLinks } from "./run-links.js";

export type Folders = {
  current: string;
  /** The config's folder, or the current one if there is no config. */
  home: string;
  /** Whether a run that was started here with another folder's config is found by its id alone. */
  followsLinks: boolean;
};

/** Another journal, and which of its runs count as this project's too. */
type Other = { journal: Journal; has(id: string): Promise<boolean> };

const journalIn = (folder: string) => join(folder, ".surefoot", "runs.db");

export function defaultJournal({ current, home, followsLinks }: Folders): Journal {
  const file = journalIn(realpathSync(home));
  const journal = sqlite(file);
  const links = new RunLinks(join(current, ".surefoot", "elsewhere"));
  if (realpathSync(current) === realpathSync(home)) {
    const linked = followsLinks ? links.journals() : [];
    return linked.length === 0 ? journal : withLinkedRuns(journal, linked, links);
  }
  const linking: Journal = {
    ...journal,
    async own(id) {
      const owner = await journal.own(id);
      return {
        release: owner.release,
        append(events, options) {
          if (events[0]?.type === "start") links.add(id, file);
          return owner.append(events, options);
        },
      };
    },
    remove: (id) => journal.remove(id).then(() => links.remove(id, file)),
  };
  return existsSync(journalIn(current)) ? withEarlierRuns(linking, sqlite(journalIn(current))) : linking;
}

/** The first release kept every run and lesson in the current folder. They go on where they are. */
function withEarlierRuns(journal: Journal, earlier: Journal): Journal {
  async function has(id: string): Promise<boolean> {
    const [start] = await earlier.read(id);
    if (start?.type !== "start") return false;
    // A later release notes the folder. Such a run with no --config is one of the current folder's own project.
    const { folder, config } = start.settings.recipe ?? {};
    return folder === undefined || config !== undefined;
  }
  const locate = async (id: string) => ((await has(id)) ? earlier : journal);
  return { ...combine(journal, [{ journal: earlier, has }], locate), lessons: bothLessons(journal, earlier) };
}

function withLinkedRuns(journal: Journal, files: string[], links: RunLinks): Journal {
  const others = files.map((file): Other => {
    const other = sqlite(file);
    return {
      journal: { ...other, remove: (id) => other.remove(id).then(() => links.remove(id, file)) },
      has: async (id) => links.has(id, file),
    };
  });
  async function locate(id: string): Promise<Journal> {
    const found: Journal[] = [];
    for (const other of others) {
      if ((await other.has(id)) && (await other.journal.read(id)).length > 0) found.push(other.journal);
    }
    const [only, another] = found;
    if (!only || (await journal.read(id)).length > 0) return journal;
    if (another) throw new SurefootError("usage", `Several configs have a run "${id}". Choose one with --config.`);
    return only;
  }
  return {
    ...combine(journal, others, locate),
    // A run takes turns with the other runs of its config.
    lock: async (locks, signal, run) =>
      (await (run === undefined ? journal : await locate(run)).lock?.(locks, signal, run)) ?? (() => {}),
  };
}

/** One journal of several. `locate` gives the one that holds a run, or is to hold it. */
function combine(journal: Journal, others: Other[], locate: (id: string) => Promise<Journal>): Journal {
  const all = [{ journal, has: async () => true }, ...others];

  async function list({ limit, offset = 0, ...query }: RunQuery): Promise<RunHead[]> {
    const heads: RunHead[] = [];
    for (const one of all) {
      const enough = heads.length + offset + limit;
      for (const head of await one.journal.list({ ...query, limit: Number.MAX_SAFE_INTEGER })) {
        if (heads.length === enough) break;
        if (!(await one.has(head.id))) continue;
        // Of two runs with one id only the one that the id leads to is listed, or `prune` would mistake them.
        if ((await locate(head.id).catch(unlessAmbiguous)) === one.journal) heads.push(head);
      }
    }
    return heads.sort(inListOrder).slice(offset, offset + limit);
  }

  return {
    ...journal,
    own: async (id) => (await locate(id)).own(id),
    isOwned: async (id) => (await locate(id)).isOwned(id),
    read: async (id, skip) => (await locate(id)).read(id, skip),
    remove: async (id) => (await locate(id)).remove(id),
    list,
    close: async () => void (await Promise.all(all.map((one) => one.journal.close()))),
  };
}

function unlessAmbiguous(error: unknown): undefined {
  if (error instanceof SurefootError && error.code === "usage") return undefined;
  throw error;
}

/** New lessons go to `journal`. Those of `earlier` are read and changed where they are. */
function bothLessons({ lessons }: Journal, { lessons: earlier }: Journal): Lessons {
  const locate = async (id: string) => ((await earlier.get(id)) ? earlier : lessons);
  return {
    put: async (lesson) => (await locate(lesson.id)).put(lesson),
    get: async (id) => (await locate(id)).get(id),
    edit: async (id, change) => (await locate(id)).edit(id, change),
    count: async (id, helped) => (await locate(id)).count(id, helped),
    forget: async (id) => (await locate(id)).forget(id),
    async search(scope, goal, limit) {
      // Two indexes have no common score, so their matches alternate.
      const found = await Promise.all([lessons, earlier].map((one) => one.search(scope, goal, limit)));
      const ranked = found.flatMap((matches) => [...matches.entries()]).sort(([a], [b]) => a - b);
      return ranked.slice(0, limit).map(([, lesson]) => lesson);
    },
    async list({ scope, limit, offset = 0 }) {
      const found = await Promise.all([lessons, earlier].map((one) => one.list({ scope, limit: offset + limit })));
      return found
        .flat()
        .sort((a, b) => b.created - a.created)
        .slice(offset, offset + limit);
    },
  };
}
