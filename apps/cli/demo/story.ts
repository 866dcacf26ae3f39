import { activation } from './chapters/activation.js';
import { application } from './chapters/application.js';
import { audit } from './chapters/audit.js';
import { recall, rollout } from './chapters/rollout.js';
import { tools } from './chapters/tools.js';
import { trial } from './chapters/trial.js';
import type { Chapter } from './stage/stage.js';

/** In order. Each chapter finds the server as the one before left it. */
export const STORY: Chapter[] = [application, trial, rollout, recall, activation, tools, audit];
