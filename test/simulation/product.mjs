// The package under test, loaded as a user's program loads it.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** `folder` holds a built copy of the package: this one, an older release, or one with a safeguard taken out. */
export async function loadProduct(folder) {
  const require = createRequire(resolve(folder, "package.json"));
  const entries = ["surefoot", "surefoot/chat", "surefoot/testing"];
  const modules = await Promise.all(entries.map((name) => import(pathToFileURL(require.resolve(name)))));
  const product = Object.assign({}, ...modules);
  return { ...product, hasLocks: takesLock(product) };
}

function takesLock({ tool }) {
  try {
    return Boolean(tool({ name: "probe", lock: "all()", run() {} }));
  } catch {
    return false;
  }
}
