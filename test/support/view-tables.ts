import { createTables } from '#libs/projection-runner/create-tables';

/** A view's tables in memory, and the one connection to them. */
export async function tablesInMemory(projection) {
  const source = await createTables(':memory:', projection);
  return { db: source.driver.databaseConnection, source };
}
