import { execFileSync } from 'node:child_process';
import { PostgresCluster, postgresPrograms } from '../../support/postgres-cluster.js';
import { onCleanUp } from '../harness/scratch.js';
import { startMlflow } from './mlflow.js';
import { startPhoenix } from './phoenix.js';
import { pythonOf } from './process.js';

const PEERS = [
  { title: 'MLflow', pypi: 'mlflow', start: startMlflow },
  { title: 'Phoenix', pypi: 'arize-phoenix', start: startPhoenix },
];

function versionOf(python, pypi) {
  const script = `from importlib.metadata import version; print(version("${pypi}"))`;
  return String(execFileSync(python, ['-c', script])).trim();
}

/** Each peer that is installed, on each store. Either store may be its faster one, depending on the work. */
export async function startPeers() {
  const installed = PEERS.filter(({ pypi }) => pythonOf(pypi));
  for (const { title, pypi } of PEERS.filter((peer) => !installed.includes(peer)))
    console.error(`Not compared with ${title}, because $BENCH_PEERS/${pypi} is no virtual environment.`);
  if (!postgresPrograms) console.error("The peers run on SQLite alone, because PostgreSQL's server is not installed.");

  const cluster = new PostgresCluster();
  onCleanUp(() => cluster.remove());
  if (postgresPrograms && installed.length > 0) await cluster.create({ durable: true });
  const starting = installed.flatMap(({ title, pypi, start }) =>
    ['SQLite', ...(postgresPrograms ? ['PostgreSQL'] : [])].map(async (store) => {
      const python = pythonOf(pypi);
      const peer = await start(python, store === 'PostgreSQL' ? await cluster.createDatabase() : undefined);
      return { ...peer, title, name: `${title} ${versionOf(python, pypi)} on ${store}` };
    }),
  );
  const peers = await Promise.all(starting);
  return { peers, stop: () => Promise.all(peers.map((peer) => peer.stop())).then(() => cluster.remove()) };
}
