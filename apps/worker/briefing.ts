import { isUtf8 } from 'node:buffer';
import type { LoopTool } from '#libs/agent-loop/loop';
import type { Configuration } from '#libs/configuration/schema';

export const READ_FILE = 'read_attached_file';

/** Files stand in the system prompt until they come to this, and the model asks for the rest. */
const INLINE_BYTES = 64 * 1024;
const PAGE_CHARACTERS = 32_000;
const NOT_TEXT = '(This file is not UTF-8 text, so it cannot be shown.)';

type Download = (id: string) => Promise<Uint8Array>;

/** What a model is given of a configuration: its instructions, its skills, and the files of both. */
export async function brief(
  { instructions, files = [], skills = [] }: Configuration,
  download: Download,
): Promise<{ system: string; tools: LoopTool<never>[] }> {
  const attached = [
    ...files,
    ...skills.flatMap((skill) => skill.files?.map(({ name, file }) => ({ name: `${skill.name}/${name}`, file })) ?? []),
  ];
  const parts = [
    instructions,
    ...skills.map((skill) => tagged('skill', skill.name, [skill.description, skill.instructions])),
  ];
  const onRequest = new Map<string, string>();
  let bytes = 0;
  for (const { name, file } of attached) {
    const content = bytes <= INLINE_BYTES ? await download(file) : undefined;
    if (content && (bytes += content.length) <= INLINE_BYTES) parts.push(tagged('file', name, [textOf(content)]));
    else onRequest.set(name, file);
  }
  return { system: parts.join('\n\n'), tools: onRequest.size > 0 ? [fileReader(onRequest, download)] : [] };
}

function tagged(tag: string, name: string, texts: (string | undefined)[]): string {
  return [`<${tag} name=${JSON.stringify(name)}>`, ...texts.filter(Boolean), `</${tag}>`].join('\n');
}

function textOf(content: Uint8Array): string {
  return isUtf8(content) ? new TextDecoder().decode(content) : NOT_TEXT;
}

function fileReader(ids: Map<string, string>, download: Download): LoopTool<never> {
  return {
    name: READ_FILE,
    description: 'Reads a page of one of the files that are attached to your instructions.',
    inputSchema: {
      properties: { name: { type: 'string', enum: [...ids.keys()] }, page: { type: 'integer', minimum: 1 } },
      required: ['name'],
    },
    async run({ name, page = 1 }) {
      const id = ids.get(name as string);
      if (id === undefined || typeof page !== 'number' || !Number.isInteger(page) || page < 1)
        return { text: 'Give one of the listed names, and a page from 1 up.', isError: true };
      const text = textOf(await download(id));
      const part = text.slice((page - 1) * PAGE_CHARACTERS, page * PAGE_CHARACTERS).toWellFormed();
      return { text: `Page ${page} of ${Math.ceil(text.length / PAGE_CHARACTERS)}:\n${part}` };
    },
  };
}
