import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const hash = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 32);

/**
 * Notes which runs were started in a folder with another folder's config, so that `surefoot approve RUN` needs no
 * --config there. Each of their journals has a folder, with its path in `journal` and an empty file for each run.
 */
export class RunLinks {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  add(id: string, journal: string): void {
    const folder = join(this.#folder, hash(journal));
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      if (!existsSync(join(folder, "journal"))) writeFileSync(join(folder, "journal"), journal, { mode: 0o600 });
      writeFileSync(this.#fileOf(id, journal), "", { mode: 0o600 });
    } catch {
      // The folder may be read-only. The run is still found with --config.
    }
  }

  has(id: string, journal: string): boolean {
    return existsSync(this.#fileOf(id, journal));
  }

  remove(id: string, journal: string): void {
    rmSync(this.#fileOf(id, journal), { force: true });
  }

  /** The paths of those journals that still exist. */
  journals(): string[] {
    return (existsSync(this.#folder) ? readdirSync(this.#folder) : [])
      .map((name) => join(this.#folder, name, "journal"))
      .filter(existsSync)
      .map((file) => readFileSync(file, "utf8"))
      .filter(existsSync);
  }

  #fileOf(id: string, journal: string): string {
    return join(this.#folder, hash(journal), hash(id));
  }
}
