import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import { routes } from './routes.js';

// The last step of the build. Loading every route's schemas would take a third of a client command's start, and
// more with each new route. Without this step the client works the same, only slower.
const undescribed = Object.entries(routes).map(([name, route]) => [name, { ...route, description: undefined }]);
const json = JSON.stringify(
  Object.fromEntries(undescribed),
  (_, value: unknown) => value instanceof z.ZodType || value,
);
writeFileSync(new URL('client-routes.js', import.meta.url), `export const clientRoutes = ${json};\n`);
