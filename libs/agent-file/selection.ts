import { posix } from 'node:path';
import { lengthOfComments } from './front-matter.js';

const AGENT_FOLDER = /(?:^|\/)(?:agents|subagents|chatmodes|\.?opencode\/agent)(?:\/|$)/i;
const COPILOT_FILE = /\.(?:agent|chatmode)\.md$/i;
/** Folders whose Markdown is something else, though its front matter can look the same. */
const OTHER_FOLDERS = new Set(
  'commands skills output-styles rules doc docs issue_template node_modules vendor'.split(' '),
);
const PAPERWORK = new RegExp(
  '^(?:readme|licen[cs]e|changelog|contributing|code_of_conduct|pull_request_template)(?:\\.|$)',
  'i',
);
/** In lower case, these are likely names of agents. */
const CAPITALISED_PAPERWORK = /^(?:AGENTS|CLAUDE|GEMINI|SKILL|SECURITY|SUPPORT|NOTICE|TODO|(?:README|LICENSE)[-_].*)\./;

/** Whether a file is an agent file: settled by its path, or left to a test of its text at the head. */
export type Verdict = boolean | ((text: string) => boolean);

/** These tests parse nothing, so that a broken agent file is reported and not passed over. */
function declaresAgent(text: string): boolean {
  const frontMatter = /^\s*---([^]*?)[\r\n]---/.exec(text.slice(lengthOfComments(text)))?.[1] ?? '';
  return /^name:/m.test(frontMatter) && /^description:/m.test(frontMatter);
}

function holdsInstructions(text: string): boolean {
  return /^\ufeff?instructions:|"instructions"\s*:/m.test(text);
}

/** Decides for a path, given from the repository's root, that the pathspecs match. The help of `import` has the rule. */
export function verdictOn(path: string, pathspecs: string[], prefix: string): Verdict {
  if (pathspecs.some((pathspec) => posix.join(prefix, pathspec) === path)) return true;

  const { dir, base, ext } = posix.parse(path);
  const folders = dir.toLowerCase().split('/');
  const askedFor = new Set([prefix, ...pathspecs].flatMap((pathspec) => pathspec.toLowerCase().split('/')));
  const amongOthers = folders.some((folder) => OTHER_FOLDERS.has(folder) && !askedFor.has(folder));
  const amongAgents = AGENT_FOLDER.test(dir) || COPILOT_FILE.test(base);
  const isExpected = !amongOthers && (amongAgents || pathspecs.length > 0);

  if (folders.includes('node_modules') && amongOthers) return false;
  switch (ext.toLowerCase()) {
    case '.agentuse':
      return true;
    case '.md':
      if (PAPERWORK.test(base) || CAPITALISED_PAPERWORK.test(base)) return false;
      return isExpected || ((amongAgents || !amongOthers) && declaresAgent);
    case '.json':
    case '.yaml':
    case '.yml':
      return isExpected && holdsInstructions;
    default:
      return false;
  }
}
