import { defineConfig } from "vite";

export default defineConfig({
  // The server puts a fresh nonce in its place. The editor needs one for its styles.
  html: { cspNonce: "NONCE" },
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    license: { fileName: "licenses.md" },
    // The content security policy allows no font or script from a data: address.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
    // Libraries mark themselves "use client" for server rendering, which this app does not have.
    rollupOptions: { onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning) },
  },
});
