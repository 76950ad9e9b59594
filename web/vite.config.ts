import { createHash } from "node:crypto";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** Names the build by its content, in the page and in /build.json, so that a page can compare. */
function nameTheBuild(): Plugin {
  // Once only: Vite drops an empty entry from the bundle between the two hooks.
  let name: string | undefined;
  const nameOf = (bundle: object) => {
    const hashed = Object.keys(bundle).filter((file) => file.startsWith("assets/"));
    name ??= createHash("sha256").update(hashed.sort().join()).digest("hex").slice(0, 16);
    return name;
  };
  return {
    name: "name-the-build",
    enforce: "post",
    transformIndexHtml: (_, { bundle }) =>
      bundle && [{ tag: "meta", attrs: { name: "build", content: nameOf(bundle) } }],
    generateBundle(_, bundle) {
      const source = JSON.stringify({ build: nameOf(bundle) });
      this.emitFile({ type: "asset", fileName: "build.json", source });
    },
  };
}

export default defineConfig({
  plugins: [react(), tailwindcss(), nameTheBuild()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../infra/towline_infra/web",
    emptyOutDir: true,
    // The content security policy refuses fonts that are inlined as data.
    assetsInlineLimit: 0,
    // Left alone, what a page needs is cut into dozens of files, each a request.
    rolldownOptions: {
      // A library's "use no memo" is for the React Compiler, which this build does not run.
      checks: { moduleLevelDirective: false },
      output: {
        codeSplitting: {
          groups: [
            { name: "first-load", tags: ["$initial"] },
            { name: "shared", test: /web\/src\/|lucide-react/, minShareCount: 2 },
          ],
        },
      },
    },
    chunkSizeWarningLimit: 700,
    license: { fileName: "licenses.md" },
  },
});
