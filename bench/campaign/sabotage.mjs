// Takes a safeguard out, to show that the campaign then fails. The product itself has no such switch.

/** A write's intent reaches the journal only with whatever comes next, which is after the call. */
export function withoutIntent(journal) {
  async function own(id) {
    const owner = await journal.own(id);
    const held = [];
    return {
      release: owner.release,
      async append(events, options) {
        held.push(...events);
        if (!options.flush) await owner.append(held.splice(0), options);
      },
    };
  }
  return { ...journal, own };
}

/** Writes take turns only within one process. */
export function withoutLocks(journal) {
  return { ...journal, lock: undefined };
}

/** PostgreSQL takes an append from anyone who once owned the run. */
export async function removeFence() {
  const { Pool } = (await import("pg")).default;
  const { query } = Pool.prototype;
  const fence = "fence = $2 AND total IN ($3, $4)";
  Pool.prototype.query = function (statement, ...rest) {
    if (statement.name !== "append") return query.call(this, statement, ...rest);
    if (!statement.text.includes(fence))
      throw new Error("The append has changed, so this no longer removes its fence.");
    const text = statement.text.replace(fence, "$2::uuid IS NOT NULL AND $3::integer >= 0");
    return query.call(this, { ...statement, text }, ...rest);
  };
}
