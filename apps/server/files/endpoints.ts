import { routes } from '#libs/api/routes';
import { storeFile } from '#libs/domain/files/decisions';
import { files } from '#libs/domain/files/state';
import { notFound, Refusal } from '#libs/domain/refusal';
import { Sealed } from '#libs/domain/sealed';
import { revisionList } from '#projections/revision-list/projection';
import { command, type Endpoint, query } from '../bus/endpoint.js';

export const fileEndpoints: Endpoint[] = [
  command(routes.uploadFile, {
    permission: 'edit',
    prepare: ({ keys }, { content }) => keys.digest('file', content),
    *decide(context, { content }, id) {
      yield* storeFile(context, id, content);
      return id;
    },
    answer: (_context, { content }, id) => ({ id, bytes: content.length }),
  }),
  query(routes.downloadFile, {
    permission: 'readFiles',
    views: [revisionList],
    answer({ views }, { file: id }) {
      const file = views.get(files, [id]);
      if (!file) throw notFound(`file ${id}`);
      return new Sealed(file.chunks, (chunks) => {
        if (chunks.includes(undefined)) throw new Refusal('content-erased', `File ${id} was erased.`);
        return Buffer.concat(chunks.map((chunk) => Buffer.from(chunk?.value as string, 'base64')));
      });
    },
  }),
];
