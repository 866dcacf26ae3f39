import { z } from 'zod';
import type { LoopTool, Outcome } from '#libs/agent-loop/loop';
import type { Candidate } from '#libs/configuration/candidate';
import { faultsOf, listFaults } from '#libs/configuration/faults';
import type { Configuration } from '#libs/configuration/schema';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { RoundResult } from '#libs/domain/proposals/revising';
import { isNotBlank } from '#libs/models/portable-schema';
import { WrittenChange } from './authoring.js';
import type { Dossier } from './dossier.js';

type Result = Outcome<RoundResult>;

const MOST_FAULTY_PROPOSALS = 3;

const Reply = z.string().max(10_000).refine(isNotBlank, 'Must not be empty');
const offset = z.int().min(0).default(0).describe('Where to read on, after a cut.');

function tool<Input extends z.ZodObject>(
  name: string,
  description: string,
  schema: Input,
  run: (input: z.output<Input>) => Result | Promise<Result>,
  onFault: (fault: string) => Result | Promise<Result> = (text) => ({ text, isError: true }),
): LoopTool<RoundResult> {
  const inputSchema = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return {
    name,
    description,
    inputSchema,
    async run(input) {
      const { data, error } = schema.safeParse(input);
      if (error) return onFault(`${listFaults(faultsOf(error))}.`);
      try {
        return await run(data);
      } catch (thrown) {
        if (thrown instanceof Refusal) return onFault(thrown.message);
        throw thrown;
      }
    },
  };
}

function found(text: string | undefined, what: string): Result {
  return text === undefined ? { text: `There is no such ${what}.`, isError: true } : { text };
}

export function readingTools(dossier: Dossier, config: Configuration): LoopTool<RoundResult>[] {
  return [
    tool(
      'read_step',
      "Read one step of the run's transcript, where it was cut.",
      z.object({ index: z.int().min(0), offset }),
      async (input) => found(await dossier.step(input.index, input.offset), 'step'),
    ),
    tool(
      'read_file',
      'Read a file that the configuration, or one of its skills, attaches.',
      z.object({ name: z.string(), offset }),
      async (input) => found(await dossier.file(config, input.name, input.offset), 'file'),
    ),
    tool(
      'list_revisions',
      "List the agent's past revisions, newest first, with why each was made and whether it was rolled back.",
      z.object({ before: z.int().optional().describe('Only those with a lower number.') }),
      async ({ before }) => ({ text: await dossier.history(before) }),
    ),
    tool(
      'read_revision',
      "Read a revision's configuration.",
      z.object({ number: z.int().min(1), offset }),
      async (input) => ({ text: await dossier.revision(input.number, input.offset) }),
    ),
  ];
}

/** `check` refuses a change by naming its faults, which go back to the model a bounded number of times. */
export function endingTools(
  dossier: Dossier,
  check: (change: WrittenChange) => Promise<Candidate>,
): LoopTool<RoundResult>[] {
  let faulty = 0;
  return [
    tool(
      'ask',
      'End the round with a question, if one decision that matters is missing.',
      z.object({ question: Reply }),
      ({ question }) => ({ end: { outcome: 'question', reply: question } }),
    ),
    tool(
      'propose',
      'End the round with a change to the current configuration. It is checked, and then shown to the operator.',
      WrittenChange.extend({ summary: Reply.describe('What changes, and which evidence calls for it.') }),
      async ({ summary, ...change }) => ({
        end: { outcome: 'change', reply: summary, candidate: await check(change) },
      }),
      async (faults) => {
        const text = await dossier.redactor.redact(faults);
        if (++faulty < MOST_FAULTY_PROPOSALS) return { text, isError: true };
        return { end: { outcome: 'failure', reply: `The model proposed ${faulty} faulty changes. The last: ${text}` } };
      },
    ),
    tool(
      'diagnose',
      'End the round with the finding that the agent is not at fault.',
      z.object({ diagnosis: Reply.describe('Where the cause lies, and what to do about it.') }),
      ({ diagnosis }) => ({ end: { outcome: 'diagnosis', reply: diagnosis } }),
    ),
  ];
}
