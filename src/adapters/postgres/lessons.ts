import { counted, edited, type Lesson, type Lessons } from "../../core/lessons.js";
import { scopedTerms } from "../scoped-terms.js";
import type { Database, Statement } from "./database.js";

const ORDER = "ORDER BY created DESC, id LIMIT $1 OFFSET $2";
const GET = { name: "lesson", text: "SELECT lesson FROM surefoot_lessons WHERE id = $1" };
const OF_ALL = { name: "lessons", text: `SELECT lesson FROM surefoot_lessons ${ORDER}` };
const OF_SCOPE = { name: "scope-lessons", text: `SELECT lesson FROM surefoot_lessons WHERE scope = $3 ${ORDER}` };
const FORGET = { name: "forget-lesson", text: "DELETE FROM surefoot_lessons WHERE id = $1" };

const PUT = {
  name: "put-lesson",
  text: `INSERT INTO surefoot_lessons (id, scope, created, terms, lesson) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (id) DO UPDATE SET scope = $2, created = $3, terms = $4, lesson = $5`,
};

const SWAP = {
  name: "swap-lesson",
  text: "UPDATE surefoot_lessons SET terms = $2, lesson = $3 WHERE id = $1 AND lesson = $4",
};

// The 1 divides a rank by the logarithm of the lesson's length, so that a long lesson does not win by size.
const SEARCH = {
  name: "search-lessons",
  text: `SELECT lesson FROM surefoot_lessons WHERE scope = $1 AND terms @@ $2::tsquery
         ORDER BY ts_rank('{0.25, 0, 0, 1}', terms, $2::tsquery, 1) DESC, created DESC, id LIMIT $3`,
};

/** Ids and scopes are kept as JSON, since PostgreSQL's text cannot hold a NUL. */
const key = JSON.stringify;

/** Lessons in the journal's database, found by PostgreSQL's full-text search. */
export function postgresLessons(database: Database): Lessons {
  const texts = async (statement: Statement, values: unknown[]) =>
    (await database.query<{ lesson: string }>(statement, values)).rows.map(({ lesson }) => lesson);
  const read = async (statement: Statement, values: unknown[]) =>
    (await texts(statement, values)).map((text): Lesson => JSON.parse(text));

  /** A swap fails only because another worker's succeeded, so the lesson is read again. */
  async function update(id: string, change: (lesson: Lesson) => Lesson): Promise<boolean> {
    for (;;) {
      const [before] = await texts(GET, [key(id)]);
      if (before === undefined) return false;
      const after = change(JSON.parse(before));
      if ((await database.query(SWAP, [key(id), toSearchVector(after), JSON.stringify(after), before])).rowCount)
        return true;
    }
  }

  return {
    async put(lesson) {
      const { id, scope, created } = lesson;
      await database.query(PUT, [key(id), key(scope), created, toSearchVector(lesson), JSON.stringify(lesson)]);
    },
    get: async (id) => (await read(GET, [key(id)]))[0],
    async search(scope, goal, limit) {
      const terms = quoted(scope, goal);
      return terms.length > 0 ? read(SEARCH, [key(scope), terms.join(" | "), limit]) : [];
    },
    list: ({ scope, limit, offset = 0 }) =>
      scope === undefined ? read(OF_ALL, [limit, offset]) : read(OF_SCOPE, [limit, offset, key(scope)]),
    edit: (id, change) => update(id, (lesson) => edited(lesson, change)),
    count: (id, helped) => update(id, (lesson) => counted(lesson, helped)),
    forget: async (id) => (await database.query(FORGET, [key(id)])).rowCount === 1,
  };
}

/** A tsvector written out, so that PostgreSQL does not stem again. The goal's terms have the highest weight. */
function toSearchVector({ scope, goal, text }: Lesson): string {
  return [...quoted(scope, goal).map((term) => `${term}:1A`), ...quoted(scope, text).map((term) => `${term}:2`)].join(
    " ",
  );
}

function quoted(scope: string, text: string): string[] {
  return scopedTerms(scope, text).map((term) => `'${term}'`);
}
