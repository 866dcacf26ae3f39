import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { scratchFolder } from '../harness/scratch.js';
import { http, post, servePython } from './process.js';

const API = '/api/2.0/mlflow';
const EXPERIMENT = '0';
const IS_PROMPT = { key: 'mlflow.prompt.is_prompt', value: 'true' };

/** MLflow leaves the journal as it finds it, and with a write-ahead log its workers block each other less. */
function sqliteIn(folder) {
  const file = join(folder, 'mlflow.db');
  new Database(file).exec('PRAGMA journal_mode = WAL').close();
  return `sqlite:///${file}`;
}

/** With a worker for each core, and with no access log, background jobs, telemetry or download of prices. */
export async function startMlflow(python, postgres) {
  const folder = scratchFolder();
  const store = postgres?.replace('postgres:', 'postgresql+psycopg2:') ?? sqliteIn(folder);
  const { url, stop } = await servePython(python, folder, {
    argumentsFor: (port) => [
      ...['-m', 'mlflow', 'server', '--host', '127.0.0.1', '--port', port, '--backend-store-uri', store],
      ...['--workers', String(availableParallelism()), '--uvicorn-opts', '--no-access-log'],
    ],
    env: {
      MLFLOW_DISABLE_TELEMETRY: 'true',
      DO_NOT_TRACK: 'true',
      MLFLOW_MODEL_CATALOG_URI: '',
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: 'false',
    },
    healthPath: '/health',
  });
  return {
    url,
    stop,
    exportOf: (spans) => http('POST', '/v1/traces', spans, { 'x-mlflow-experiment-id': EXPERIMENT }),
    async countSpans() {
      const { data_points } = await post(`${url}/api/3.0/mlflow/traces/metrics`, {
        experiment_ids: [EXPERIMENT],
        view_type: 'SPANS',
        metric_name: 'span_count',
        aggregations: [{ aggregation_type: 'COUNT' }],
      });
      return data_points?.[0].values.COUNT ?? 0;
    },
    async createPrompt(send, name, config) {
      await send(http('POST', `${API}/registered-models/create`, { name, tags: [IS_PROMPT] }));
      await this.publish(send, name, config);
    },
    /** It has no one request that makes a version and moves an alias to it. */
    async publish(send, name, { instructions }) {
      const tags = [IS_PROMPT, { key: 'mlflow.prompt.text', value: instructions }];
      const made = await send(http('POST', `${API}/model-versions/create`, { name, source: 'prompt-template', tags }));
      const { version } = JSON.parse(made).model_version;
      await send(http('POST', `${API}/registered-models/alias`, { name, alias: 'live', version }));
    },
    readOf: (name) => http('GET', `${API}/registered-models/alias?name=${name}&alias=live`),
  };
}
