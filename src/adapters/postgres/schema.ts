import { JOURNAL_VERSION } from "../../core/events.js";

// One query, so one transaction. The lock makes processes that start together take turns.
// JSON is kept as text, because jsonb refuses the NUL that a tool's result may hold.
export const SCHEMA = `
  SELECT pg_advisory_xact_lock(hashtext('surefoot_format'));
  CREATE TABLE IF NOT EXISTS surefoot_format (version integer PRIMARY KEY);
  INSERT INTO surefoot_format VALUES (${JOURNAL_VERSION}) ON CONFLICT DO NOTHING;

  CREATE TABLE IF NOT EXISTS surefoot_runs (
    id       text COLLATE "C" PRIMARY KEY,
    total    integer NOT NULL DEFAULT 0, -- how many events it has
    owner    bigint,                     -- the advisory lock that its owner's process holds while alive
    fence    uuid,                       -- new with each owner, and demanded of each append
    status   text,
    updated  double precision,
    words    text,                       -- the id and the goal in lower case
    head     text
  ) WITH (fillfactor = 80);
  CREATE INDEX IF NOT EXISTS surefoot_runs_in_order ON surefoot_runs ((status = 'paused') DESC, updated DESC, id);

  CREATE TABLE IF NOT EXISTS surefoot_batches (
    run    text COLLATE "C" REFERENCES surefoot_runs ON DELETE CASCADE,
    total  integer,                      -- how many events the run has, with these
    events text NOT NULL,
    PRIMARY KEY (run, total)
  );

  CREATE TABLE IF NOT EXISTS surefoot_lessons (
    id      text COLLATE "C" PRIMARY KEY,
    scope   text NOT NULL,
    created double precision NOT NULL,
    terms   tsvector NOT NULL,
    lesson  text NOT NULL
  );
  CREATE INDEX IF NOT EXISTS surefoot_lessons_in_order ON surefoot_lessons (scope, created DESC, id);
  CREATE INDEX IF NOT EXISTS surefoot_lessons_by_term ON surefoot_lessons USING gin (terms);`;
