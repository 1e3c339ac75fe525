// The build's step after tsc. Node spends far longer on finding and linking a module than on running it, so each entry
// of the package is written again, on top of a few shared chunks with source maps. What is imported lazily stays lazy.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { exports, dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** These are on the way to the CLI's first output, and loading their many files would take most of its time. */
const INLINED = [
  "@cfworker/json-schema",
  "@eslint-community/regexpp",
  "@exodus/bytes",
  "@modelcontextprotocol/client",
  "@modelcontextprotocol/server",
  "acorn",
  "acorn-walk",
  "commander",
  "cross-spawn",
  "fastest-levenshtein",
  "markdown-it",
  "p-limit",
  "picocolors",
  "yaml",
  "zod",
];
/** Each of these shares one chunk with all that it imports, apart from what is in an earlier one. */
const ROOTS = {
  library: /src.index\.ts$/,
  cli: /src.(cli.program|project.project|views.run-list)\.ts$/,
  yaml: /src.project.config.(source|variables)\.ts$/,
  expressions: /src.languages.program.expression\.ts$/,
  plans: /src.languages.plan.check\.ts$/,
};
const groups = Object.entries(ROOTS).map(([name, test], at, all) => ({ name, test, priority: all.length - at }));

const packages = Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name));
/** The MCP packages get a copy of OpenTelemetry's API, which finds the app's tracer when it is used. */
const external = (id, from) =>
  packages.some((name) => `${id}/`.startsWith(`${name}/`)) &&
  !(id === "@opentelemetry/api" && from.includes("@modelcontextprotocol"));

/** Each MCP package loads Ajv at its start, though we never have it check a schema. This loads it on first use. */
const lazyAjv = {
  name: "lazy-ajv",
  resolveId: {
    filter: { id: /^@modelcontextprotocol.(client|server)._shims$/ },
    handler: (id, from) => (from.startsWith("\0") ? null : `\0${id}`),
  },
  load: {
    filter: { id: /^\0@modelcontextprotocol/ },
    handler: (id) => `import { createRequire } from "node:module";
      export * from "${id.slice(1)}";
      export class DefaultJsonSchemaValidator {
        getValidator(schema) {
          const ajv = createRequire(import.meta.url)("${id.slice(1).replace("_shims", "validators/ajv")}");
          return (this.validator ??= new ajv.AjvJsonSchemaValidator()).getValidator(schema);
        }
      }`,
  },
  transform: { filter: { id: /ajvProvider/ }, handler: () => ({ moduleSideEffects: false }) },
};

/** Code finds files by its own place, so `import.meta.url` stays the place where tsc puts its module. */
const keepModuleUrls = {
  name: "keep-module-urls",
  transform: {
    filter: { id: { exclude: /node_modules|^\0/ }, code: "import.meta.url" },
    handler(code, id) {
      const place = relative("src", id).replaceAll("\\", "/").replace(/\.ts$/, ".js");
      return {
        code: code.replaceAll("import.meta.url", `new URL("<dist>/${place}", import.meta.url).href`),
        map: null,
      };
    },
  },
  renderChunk: (code, { fileName }) => ({
    code: code.replaceAll('"<dist>/', `"${posix.relative(posix.dirname(fileName), ".") || "."}/`),
    map: null,
  }),
};

const bundle = (input, output, options) =>
  build({
    input,
    external,
    platform: "node",
    // This build of yaml is made of ES modules, so what we do not use of it is left out.
    resolve: { alias: { yaml: resolve("node_modules/yaml/browser/index.js") } },
    plugins: [keepModuleUrls, lazyAjv],
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    ...options,
    output: {
      dir: "dist",
      chunkFileNames: "chunks/[name].js",
      sourcemap: true,
      charset: "ascii",
      comments: false,
      ...output,
    },
  });
const sourcesOf = (names) => Object.fromEntries(names.map((name) => [name, `src/${name}.ts`]));
const entries = Object.values(exports).flatMap((file) => /^\.\/dist\/(.*)\.js$/.exec(file)?.[1] ?? []);

rmSync("dist/chunks", { recursive: true, force: true });
const [{ output: chunks }] = await Promise.all([
  // The CLI and the library share their chunks, so that a config module gets the same classes as the CLI.
  bundle(
    sourcesOf([...entries, "cli/main"]),
    { codeSplitting: { groups } },
    { preserveEntrySignatures: "allow-extension" },
  ),
  // Temporal bundles this file once more for its sandbox, where most of ours could not load.
  bundle(sourcesOf(["adapters/temporal/workflow"])),
  // The entry of the CLI, with a CommonJS copy of the planner for `surefoot pddl solve`.
  bundle(
    { "cli/bin": "src/cli/bin.cts" },
    { format: "cjs", entryFileNames: "[name].cjs", chunkFileNames: "chunks/[name].cjs" },
    {
      external: (id, from) =>
        from?.endsWith("bin.cts") ? id === "./main.js" : /^\.\/(eval|export|validate)\.js$/.test(id),
      makeAbsoluteExternalsRelative: false,
    },
  ),
]);

// The licences of the inlined packages ask that their notices go with every copy.
const modules = chunks.flatMap((chunk) => chunk.moduleIds ?? []);
const folders = new Set(modules.flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []));
const notices = [...folders].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), "utf8"))].join(
    "\n\n",
  );
});
writeFileSync("dist/chunks/LICENSES.txt", notices.join("\n\n---\n\n"));
