import { writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { readOperatorFile } from '../../server/deployment/operator-file.js';

export const EXAMPLE = join(dirname(createRequire(import.meta.url).resolve('#package')), 'examples/refund-desk');

/** An operator's file with the example's connector, which then keeps its ledger in `folder`. Returns its path. */
export async function openShop(folder: string): Promise<string> {
  const { shop } = readOperatorFile(join(EXAMPLE, 'revline.yaml')).connectors;
  const connectors = { shop: { ...shop, command: process.execPath, args: [join(EXAMPLE, 'shop.js')] } };
  const path = join(folder, 'revline.json');
  await writeFile(path, JSON.stringify({ connectors }));
  return path;
}
