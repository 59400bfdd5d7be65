import { defineConfig } from "vite";

// While developing, Vite serves the pages and passes requests on to a running `bergy serve`.
const server = process.env.BERGY_URL ?? "http://127.0.0.1:8181";

export default defineConfig({
  base: "./",
  cacheDir: "../build/vite",
  server: { host: "127.0.0.1", proxy: { "/v1": { target: server, changeOrigin: false } } },
  build: {
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    license: { fileName: "licenses.txt" },
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // The libraries' "use client" concerns only React on a server.
    rolldownOptions: { checks: { bundlerTimings: false, moduleLevelDirective: false } },
  },
});
