import type Database from "libsql";
import { SurefootError } from "../../core/errors.js";
import { isObject, parseJson } from "../../core/json.js";
import { counted, edited, type Lesson, type Lessons } from "../../core/lessons.js";
import { scopedTerms } from "../scoped-terms.js";
import { inTransaction } from "./transaction.js";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS lessons (
    number  INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE, -- these two as JSON, since libsql cuts text at a NUL
    scope   TEXT NOT NULL,
    created INTEGER NOT NULL,
    lesson  TEXT NOT NULL         -- JSON
  );
  CREATE INDEX IF NOT EXISTS lessons_in_order ON lessons (scope, created DESC, id);
  CREATE VIRTUAL TABLE IF NOT EXISTS lesson_terms
    USING fts5(goal, text, content = '', contentless_delete = 1, tokenize = 'ascii');`;

const LESSON = "SELECT CAST(lesson AS BLOB) AS lesson FROM lessons";
const PAGE = "ORDER BY created DESC, id LIMIT ? OFFSET ?";

/** Lessons in the journal's file, found by SQLite's full-text search. */
export function sqliteLessons(database: Database.Database): Lessons {
  database.exec(SCHEMA);
  const byId = database.prepare(`${LESSON} WHERE id = ?`);
  const ofScope = database.prepare(`${LESSON} WHERE scope = ? ${PAGE}`);
  const ofAll = database.prepare(`${LESSON} ${PAGE}`);
  const matching = database.prepare(
    `${LESSON} JOIN (
       SELECT rowid, bm25(lesson_terms, 4, 1) AS score FROM lesson_terms WHERE lesson_terms MATCH ?
       ORDER BY score, rowid DESC LIMIT ?
     ) AS found ON number = found.rowid WHERE +scope = ? ORDER BY score, number DESC`,
  );
  const insert = database.prepare("INSERT INTO lessons (id, scope, created, lesson) VALUES (?, ?, ?, ?)");
  const index = database.prepare("INSERT INTO lesson_terms (rowid, goal, text) VALUES (last_insert_rowid(), ?, ?)");
  const unindex = database.prepare("DELETE FROM lesson_terms WHERE rowid = (SELECT number FROM lessons WHERE id = ?)");
  const drop = database.prepare("DELETE FROM lessons WHERE id = ?");
  const key = JSON.stringify;

  function remove(id: string): boolean {
    unindex.run(key(id));
    return drop.run(key(id)).changes > 0;
  }

  function add(lesson: Lesson): void {
    const { id, scope, created, goal, text } = lesson;
    remove(id);
    insert.run(key(id), key(scope), created, JSON.stringify(lesson));
    index.run(scopedTerms(scope, goal).join(" "), scopedTerms(scope, text).join(" "));
  }

  async function update(id: string, change: (lesson: Lesson) => Lesson): Promise<boolean> {
    return inTransaction(database, () => {
      const [lesson] = read(byId.all(key(id)));
      if (lesson) add(change(lesson));
      return lesson !== undefined;
    });
  }

  return {
    put: async (lesson) => inTransaction(database, () => add(lesson)),
    get: async (id) => read(byId.all(key(id)))[0],
    async search(scope, goal, limit) {
      const terms = scopedTerms(scope, goal);
      return terms.length > 0 ? read(matching.all(`"${terms.join('" OR "')}"`, limit, key(scope))) : [];
    },
    list: async ({ scope, limit, offset = 0 }) =>
      read(scope === undefined ? ofAll.all(limit, offset) : ofScope.all(key(scope), limit, offset)),
    edit: (id, change) => update(id, (lesson) => edited(lesson, change)),
    count: (id, helped) => update(id, (lesson) => counted(lesson, helped)),
    forget: async (id) =>
      inTransaction(database, () => {
        if (!remove(id)) return false;
        // The index keeps the words of a deleted row until it is merged.
        database.exec("INSERT INTO lesson_terms (lesson_terms) VALUES ('optimize')");
        return true;
      }),
  };
}

function read(rows: unknown[]): Lesson[] {
  return (rows as { lesson: ArrayBuffer }[]).map((row) => {
    const lesson = parseJson(Buffer.from(row.lesson).toString());
    if (isObject(lesson) && typeof lesson.text === "string" && typeof lesson.goal === "string") return lesson as Lesson;
    throw new SurefootError("journal", "A lesson in the journal is damaged. Restore the file from a copy.");
  });
}
