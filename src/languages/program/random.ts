import { createHash } from "node:crypto";

/** Numbers from 0 up to 1 that are the same for the same seed, on every host. */
export function randomFrom(seed: number): () => number {
  let block = Buffer.alloc(0);
  let [blocks, at] = [0, 0];
  return () => {
    if (at === block.length) {
      block = createHash("shake128", { outputLength: 6 * 256 })
        .update(`${seed}/${blocks++}`)
        .digest();
      at = 0;
    }
    at += 6;
    return block.readUIntBE(at - 6, 6) / 2 ** 48;
  };
}
