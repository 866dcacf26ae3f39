import { LongText } from '#libs/api/fields';
import { routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import { Configuration } from '#libs/configuration/schema';
import { Settings } from '#libs/domain/agents/settings';
import { HIGHEST_PRIORITY } from '#libs/domain/queues/events';
import { THREAD_MEMORY_MIB } from '#libs/checks/checker';
import { fieldsOf, inputSchemaOf } from './markdown.js';

const size = (bytes) => (bytes < 2 ** 20 ? `${bytes / 2 ** 10} KiB` : `${bytes / 2 ** 20} MiB`);
const count = (number) => number.toLocaleString('en');
const days = (seconds) => (seconds === 86_400 ? '1 day' : `${seconds / 86_400} days`);
const L = Object.fromEntries(
  Object.entries(LIMITS).map(([name, value]) => [name, name.endsWith('Bytes') ? size(value) : count(value)]),
);

/** The maximum of a field whose limit stands in its schema alone. */
function most(schema, name) {
  const { field } = [...fieldsOf(inputSchemaOf(schema))].find(({ path }) => path === name);
  return Number(/"(?:maximum|maxItems)":(\d+)/.exec(JSON.stringify(field))[1]);
}

const LONG_TEXT = `${count(LongText.maxLength)} characters`;
const INVALID = '422 `invalid`';
const BAD_CONFIGURATION = '422 `invalid-configuration`';
const TOO_LARGE = '413 `too-large`';

export const limitsPage = () => [
  '# Limits',
  'Each limit is checked before any work is done, and its refusal names it. Nothing that you send is cut short to fit.',
  `| What | Limit | Past it |
|---|---|---|
| A configuration, or edits; a run's input, output or step; a case; a webhook's body | ${L.valueBytes} of JSON each | ${TOO_LARGE} |
| The nesting of those | ${L.valueDepth} levels | ${INVALID} |
| Tools, gates, queues, files, skills or criteria in a configuration | ${L.listItems} each. The files of skills count as files. | ${BAD_CONFIGURATION} |
| The name of a tool, file or skill | ${L.itemNameLength} characters | ${BAD_CONFIGURATION} |
| A configuration's own \`limits\` | ${days(most(Configuration, 'limits.seconds'))}, ${count(most(Configuration, 'limits.steps'))} steps, ${count(most(Configuration, 'limits.credits'))} credits | ${BAD_CONFIGURATION} |
| Variables in a configuration; a variable's name | ${L.listItems}; ${L.nameLength} characters | ${BAD_CONFIGURATION} |
| Instructions with their variables filled in, for a claim | ${L.renderedCharacters} characters | The run fails as \`limit-instructions\`. |
| An attached file | ${L.fileBytes} | ${TOO_LARGE} |
| The name of a workspace, agent, queue or member | ${L.nameLength} characters | ${INVALID} |
| A revision's name; an \`Idempotency-Key\`; a cron line; a delivery's id | ${L.itemNameLength} characters | ${INVALID} |
| A revision's description; a proposal's message; a text to search for; the reason of a rollback or an erasure | ${LONG_TEXT} | ${INVALID} |
| Agents in a token's scope; steps in one request; runs in one \`POST /reports\` | ${L.listItems} | ${INVALID} |
| A run's \`conversation\`, \`user\`, \`traceId\` or tag; its tags | ${L.itemNameLength} characters; ${L.tags} | ${INVALID} |
| One reported run | The limits of any run, and ${L.listItems} steps | That run alone is \`refused\`. |
| A request of OpenTelemetry spans | ${L.otlpBodyBytes} after decompression, and ${L.traceSpans} spans | 413 |
| A trace | ${L.traceBytes} and ${L.traceSpans} spans | Further spans are rejected, but for its root. |
| A lease | 1 second to ${days(most(routes.claimRun.input, 'leaseSeconds'))} | ${INVALID} |
| The wait of a claim, or for a release | ${L.waitSeconds} seconds | ${INVALID} |
| A declared check; all those of a run | ${L.checkSeconds} seconds; ${2 * LIMITS.checkSeconds} seconds and ${THREAD_MEMORY_MIB} MiB | The run stays unjudged. A save gets ${BAD_CONFIGURATION}. |
| A transcript that goes to a model judge | ${L.judgedTranscriptBytes} | The run stays unjudged. |
| Names of scores, for each revision; a score's number | ${L.scoreNames}; ±10^${Math.log10(most(routes.scoreRun.input, 'value'))} | ${INVALID} |
| Buckets in a series of figures | ${most(routes.getEvaluationSeries.input, 'buckets')} | ${INVALID} |
| A trial's examples | ${L.trialExamples}, in ${L.trialBytes} | 422, or 413 |
| A proposal's rounds | ${L.proposalRounds} | ${INVALID} |
| One round of the reviser | ${L.reviserSteps} steps, ${L.reviserTokens} tokens | The round fails, and can be retried. |
| Patience; a postponement; a schedule's catch-up | 1 second to ${days(most(Settings, 'patienceSeconds'))} | ${INVALID} |
| A case's priority | ${count(-HIGHEST_PRIORITY)} to ${count(HIGHEST_PRIORITY)} | ${INVALID} |
| Cases reopened in one call | ${L.pageItems} | The answer has a \`next\`. |
| A sender's secret for a webhook | One line of ${L.shortestSecret} to ${L.longestSecret} characters | ${INVALID} |
| The grace of a rotated secret | ${days(most(routes.rotateSecret.input, 'graceSeconds'))} | ${INVALID} |
| Subscriptions in a workspace | ${L.subscriptions} | ${INVALID} |
| A tool call's arguments | ${L.valueBytes} of JSON | The call gets an error as its result. |
| A model's reply | ${L.modelReplyBytes} | That call fails, and is not tried again. |
| A connector's reply | ${L.toolReplyBytes}, nested ${L.valueDepth} levels | That call fails. A write is then \`unknown\`. |
| A connector's tools | ${L.listItems} | It keeps its earlier catalog. |
| Open approvals of one run | ${L.openApprovals} | The call is refused. |
| A member's credential | ${L.shortestSecret} to ${L.longestSecret} ASCII characters | ${INVALID} |
| One erasure | ${L.listItems} positions, runs and proposals each, and any number of pieces | ${INVALID} |
| Runs that a filtered recall list counts | ${L.recallCounted} | Its totals say \`atLeast\`, and the list goes on. |
| Activations and rollbacks, or rollouts, in a post-mortem | ${L.postmortemChanges} | ${INVALID} |
| The timeline of a post-mortem | ${L.postmortemTimelineBytes} | It holds the latest events that fit. |
| The diffs in a post-mortem, or in a proposal's rounds | ${L.diffBytes} together | Each gets a share, and says where it is \`cut\`. |
| Lines in a blame | ${L.blamedLines} | The answer has a \`next\`. |
| Any other request body | ${L.bodyBytes} | ${TOO_LARGE} |
| A page | ${L.defaultPageItems} items by default, ${L.pageItems} at most | ${INVALID} |
| The items of a page | ${L.pageBytes} | The page ends early, with a \`next\`. |
| Faults named in one refusal | ${L.namedFaults} | \`detail\` counts them all. |
| Commands that wait in one workspace | ${L.waitingCommands}, or ${L.waitingBytes} | 503 \`overloaded\`, with \`Retry-After\` |
| Clients of one node that have stopped reading a stream or an answer | ${L.stalledReaders}, or ${L.stalledBytes} unsent | Those that stalled first are disconnected. |`,
  'There is no limit on revisions, versions or events, and no event is ever pruned.',
];
