// The format is that of https://www.sqlite.org/fileformat2.html#walformat
import { existsSync, readFileSync } from "node:fs";

const LOG_HEADER = 32;
const FRAME_HEADER = 24;
/** SQLite's default, which every journal has. */
const PAGE = 4096;

/**
 * Whether a write-ahead log has a sound commit after a part that is not sound. SQLite would take that part for the
 * log's end. Damage to the very last commit looks like a crash in the middle of it, and is not found.
 */
export function hidesCommits(file: string): boolean {
  // A log that is being written can look broken, but not twice in one place.
  const first = findBreak(file);
  return first !== undefined && findBreak(file) === first;
}

function findBreak(file: string): number | undefined {
  const log = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  if (log.length < LOG_HEADER) return undefined;
  if (!checksum(Buffer.alloc(8), log.subarray(0, 24)).equals(log.subarray(24, 32))) return 0;
  const salt = log.subarray(16, 24);
  let previous = log.subarray(24, 32);
  let broken: number | undefined;
  for (let at = LOG_HEADER; at + FRAME_HEADER + PAGE <= log.length; at += FRAME_HEADER + PAGE) {
    const frame = log.subarray(at, at + FRAME_HEADER + PAGE);
    const sum = checksum(checksum(previous, frame.subarray(0, 8)), frame.subarray(FRAME_HEADER));
    previous = frame.subarray(16, 24);
    if (!sum.equals(previous) || !salt.equals(frame.subarray(8, 16))) broken ??= at;
    else if (broken !== undefined && frame.readUInt32BE(4) > 0) return broken;
  }
  return undefined;
}

/** Words are read in the writer's byte order, which is little-endian wherever libsql runs. */
function checksum(start: Buffer, bytes: Buffer): Buffer {
  let [first, second] = [start.readInt32BE(0), start.readInt32BE(4)];
  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + bytes.readInt32LE(at) + second) | 0;
    second = (second + bytes.readInt32LE(at + 4) + first) | 0;
  }
  const sum = Buffer.alloc(8);
  sum.writeInt32BE(first, 0);
  sum.writeInt32BE(second, 4);
  return sum;
}
