import { routes } from '#libs/api/routes';
import { mayAttach } from '#libs/domain/access/attachments';
import { type Caller, may } from '#libs/domain/access/caller';
import { sourceHidden } from '#libs/domain/audit/source';
import { storeFile } from '#libs/domain/files/decisions';
import { files } from '#libs/domain/files/state';
import { notFound } from '#libs/domain/kernel/refusal';
import { unhidden } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { pinnedManifest } from '#libs/domain/runs/in-flight';
import { isOpen, runs } from '#libs/domain/runs/state';
import { bytesOf } from '#projections/revisions/present';
import { revisionsView } from '#projections/revisions/projection';
import { command, query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

/** A run's files are a part of its claim, for as long as it is held. */
function isClaimedWith(state: RecordReader, caller: Caller, id: string | undefined, file: string): boolean {
  const run = id === undefined ? undefined : state.get(runs, [id]);
  if (run?.start?.worker !== caller.name || !isOpen(run) || !may(caller, 'claim')) return false;
  return pinnedManifest(state, run).files.includes(file);
}

@Handlers()
export class FileHandlers {
  readonly uploadFile = command(routes.uploadFile, {
    permission: 'edit',
    prepare: ({ keys }, { content }) => keys.digest('file', content),
    *decide(context, { content }, id) {
      yield* storeFile(context, id, content, context.caller.agents);
      return id;
    },
    answer: (_context, { content }, id) => ({ id, bytes: content.length }),
  });

  readonly downloadFile = query(routes.downloadFile, {
    permission: 'readFiles',
    views: [revisionsView],
    answer({ views, workspace, caller }, { file: id, run }) {
      const file = views.get(files, [id]);
      if (!file || !mayAttach(workspace.writer.state, caller.agents, 'file', id)) throw notFound(`file ${id}`);
      if (!workspace.content.hidesSource) return bytesOf(file);
      if (isClaimedWith(workspace.writer.state, caller, run, id)) return unhidden(bytesOf(file));
      throw sourceHidden('a file goes only to the worker that holds a run which uses it, and names that `run`');
    },
  });
}
