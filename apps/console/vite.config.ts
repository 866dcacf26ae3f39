import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { defineConfig, type Plugin } from 'vite';

/** The server sends these as they are, and so spends nothing on compression. */
const precompress: Plugin = {
  name: 'precompress',
  writeBundle({ dir = '' }, bundle) {
    for (const file of Object.values(bundle).filter(({ fileName }) => /\.(js|css)$/.test(fileName))) {
      const content = file.type === 'chunk' ? file.code : file.source;
      writeFileSync(join(dir, `${file.fileName}.gz`), gzipSync(content, { level: 9 }));
    }
  },
};

/** The console reads some schemas, and has no use for their descriptions. */
const undescribed: Plugin = {
  name: 'undescribed',
  transform: (code, id) =>
    id.includes('/dist/libs/') ? code.replace(/\.describe\((['"])(\\.|(?!\1)[^\\])*\1\)/g, '') : null,
};

// `#libs` resolves to dist, where the client's routes are plain data. So the first load holds none of their schemas.
export default defineConfig({
  plugins: [undescribed, precompress],
  // Assets find each other under any path. The server writes that path into the page.
  base: './',
  // The reader of example files is the command line's, and a browser has no Buffer.
  define: { 'Buffer.byteLength': '((text) => new TextEncoder().encode(text).length)' },
  resolve: { alias: [{ find: /^(csv-parse|csv-stringify)\/sync$/, replacement: '$1/browser/esm/sync' }] },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // The first to have light-dark(), on which the themes rest.
    target: ['chrome123', 'firefox124', 'safari17.5'],
    // Views share classes, so one style sheet serves those that are fetched later too.
    cssCodeSplit: false,
    // The content security policy allows no data: address.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    rolldownOptions: {
      // Libraries mark their modules "use client", which means nothing where no server renders.
      checks: { moduleLevelDirective: false, pluginTimings: false },
      // A function's file often holds a schema too. Unused, that is dropped, and keeps zod (22 KB) out of the first load.
      treeshake: { manualPureFunctions: ['z'] },
    },
    license: { fileName: 'licenses.md' },
  },
});
