import { join } from 'node:path';
import Database from 'better-sqlite3';
import Fastify from 'fastify';
import { options, serveBenchmark } from './child.js';

const db = new Database(join(options.data, 'floor.sqlite'));
db.pragma('journal_mode = WAL');
db.pragma('synchronous = FULL');
db.pragma('fullfsync = ON');
db.exec('CREATE TABLE events (position INTEGER PRIMARY KEY, event TEXT NOT NULL)');
const insert = db.prepare('INSERT INTO events (event) VALUES (?)');
const commit = db.transaction((group) => group.map(({ event }) => insert.run(event).lastInsertRowid));

const waiting = [];
function commitGroup() {
  const group = waiting.splice(0);
  commit(group).forEach((position, index) => group[index].answer({ position }));
}

const app = Fastify();
app.post('/*', (request, reply) => {
  const answer = (body) => reply.code(201).send(body);
  if (waiting.push({ event: JSON.stringify(request.body), answer }) === 1) setImmediate(commitGroup);
});
app.get('/*', (request, reply) => reply.send(options.document));
serveBenchmark(await app.listen({ port: 0, host: '127.0.0.1' }), () => app.close());
