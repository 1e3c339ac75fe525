import { homedir } from "node:os";
import { join } from "node:path";

/** How far the download of a model has come, in bytes. */
export type Progress = { name: string; done: number; total: number };

export type DownloadOptions = {
  /** Where downloaded models are kept. By default `~/.cache/surefoot/models`, which all projects share. */
  folder?: string;
  /** Hears of a download. By default a bar is drawn on standard error, if that is a terminal. */
  onProgress?: (progress: Progress) => void;
};

export function defaultFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "surefoot", "models");
}

const WIDTH = 20;

/** Draws each whole per cent once. */
export function progressBar(out: { isTTY?: boolean; write(text: string): unknown } = process.stderr) {
  let shown = -1;
  return ({ done, total }: Progress): void => {
    const percent = Math.min(100, Math.floor((100 * done) / total));
    if (!out.isTTY || !(total > 0) || percent === shown) return;
    shown = percent;
    const bar = "█".repeat(Math.floor((WIDTH * percent) / 100)).padEnd(WIDTH, "░");
    out.write(
      `\rDownloading the model ${bar} ${percent}% of ${Math.ceil(total / 1e6)} MB${percent === 100 ? "\n" : ""}`,
    );
  };
}
