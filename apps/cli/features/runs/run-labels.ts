import { type Command, InvalidArgumentError } from 'commander';
import type { SentLabels, ShownLabels } from '#libs/api/routes/labels';

export interface LabelOptions {
  conversation?: string;
  user?: string;
  tag?: string[];
  traceId?: string;
  var?: [name: string, value: string][];
}

function gatherVariable(text: string, earlier: LabelOptions['var'] = []): LabelOptions['var'] {
  const [, name, value = ''] = /^([^=]+)=([^]*)$/.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Expected NAME=VALUE.');
  if (earlier.some(([known]) => known === name)) throw new InvalidArgumentError(`${name} already has a value.`);
  return [...earlier, [name, value]];
}

export function addLabelOptions(command: Command): Command {
  return command
    .option('--conversation <id>', 'the conversation that a run is a turn of')
    .option('--user <id>', 'the person whom it serves')
    .option('--tag <tag>', 'a tag; repeat it for more', (tag, tags: string[] = []) => [...tags, tag])
    .option('--trace-id <id>', 'its trace in your own tracing')
    .option('--var <name=value>', "a variable's value; repeat it for more", gatherVariable);
}

export function requestedLabels({ conversation, user, tag: tags, traceId, var: pairs }: LabelOptions): SentLabels {
  return { conversation, user, tags, traceId, variables: pairs && Object.fromEntries(pairs) };
}

/** Rows for `details`. */
export function labelDetails(labels: Partial<ShownLabels>): Record<string, string | null | undefined> {
  const { conversation, user, tags, traceId, variables } = labels;
  return {
    Conversation: conversation,
    User: user,
    Tags: tags?.join(', ') || undefined,
    Trace: traceId,
    Variables: variables && JSON.stringify(variables),
  };
}
