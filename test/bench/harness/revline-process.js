import { startServer } from '../../../dist/apps/server/server.js';
import { options, serveBenchmark } from './child.js';

const server = await startServer({ port: 0, host: '127.0.0.1', logLevel: 'warn', ...options });
serveBenchmark(server.url, server.close);
