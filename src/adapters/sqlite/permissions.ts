import { existsSync, mkdirSync, writeFileSync } from "node:fs";

/** A journal holds goals, arguments and results in plain text. */
export const OWNER_ONLY = 0o600;

/** Makes a missing folder, which those may enter who may read a file of this `mode`. */
export function makeFolder(folder: string, mode: number): void {
  mkdirSync(folder, { recursive: true, mode: mode | ((mode & 0o444) >> 2) });
}

/** A file that exists is not opened, since to close it would drop every lock that this process has on it. */
export function makeFile(file: string, mode: number): void {
  if (!existsSync(file)) writeFileSync(file, "", { flag: "a", mode });
}
