import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '#libs/package/manifest';
import { readOperatorFile } from '../../../server/platform/config/operator-file.js';

export const EXAMPLE = join(PACKAGE_ROOT, 'examples/refund-desk');

/** An operator's file with the example's connector, which then keeps its ledger in `folder`. Returns its path. */
export async function openShop(folder: string): Promise<string> {
  const { shop } = readOperatorFile(join(EXAMPLE, 'revline.yaml')).connectors;
  const connectors = { shop: { ...shop, command: process.execPath, args: [join(EXAMPLE, 'shop.js')] } };
  const path = join(folder, 'revline.json');
  await writeFile(path, JSON.stringify({ connectors }));
  return path;
}
