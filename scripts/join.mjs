// The last step of the build of dist/. Node spends far longer on finding and linking a module than on running it, so
// all that `import "surefoot"` loads is joined into one file. Each of those modules then only re-exports its part of
// that file, and so the other entries still share one copy of every class.
import { writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const dist = fileURLToPath(new URL("../dist", import.meta.url));
const JOINED = "joined.js";

/** What is loaded on first use stays where it is. */
const keepLazy = {
  name: "keep-lazy",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      const url = pathToFileURL(join(resolveDir, path)).href;
      return { external: true, path: `.${url.slice(pathToFileURL(dist).href.length)}` };
    }),
};
const options = { absWorkingDir: dist, bundle: true, format: "esm", packages: "external", plugins: [keepLazy] };

const { metafile } = await build({ ...options, entryPoints: ["index.js"], metafile: true, write: false });
const modules = [];
for (const path of Object.keys(metafile.inputs)) {
  const names = Object.keys(await import(pathToFileURL(join(dist, path))));
  modules.push({ path, names: names.map((name) => [name, `${name}$${modules.length}`]) });
}

const reexport = (pairs, from) => `export { ${pairs.map((pair) => pair.join(" as ")).join(", ")} } from "${from}";\n`;
const contents = modules.map(({ path, names }) => reexport(names, `./${path}`)).join("");
await build({ ...options, stdin: { contents, resolveDir: dist }, outfile: JOINED });
for (const { path, names } of modules) {
  const back = names.map((pair) => pair.toReversed());
  writeFileSync(join(dist, path), reexport(back, `./${posix.relative(posix.dirname(path), JOINED)}`));
}
