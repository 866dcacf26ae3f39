import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

export const { version, description } = require('#package') as Record<'version' | 'description', string>;

/** The package's folder, whether this runs from the source or from `dist`. */
export const PACKAGE_ROOT = dirname(require.resolve('#package'));
