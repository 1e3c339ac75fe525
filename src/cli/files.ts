const MAX_MEGABYTES = 32;

/** A plan, program or flowchart, however it was saved. */
export async function readSaved(file: string): Promise<string> {
  return (await import("../project/config/source.js")).readText(file, MAX_MEGABYTES);
}
