import type { StoredFile } from '#libs/domain/files/state';
import { Refusal } from '#libs/domain/kernel/refusal';
import { Sealed } from '#libs/domain/kernel/sealed';

export function bytesOf({ id, chunks }: StoredFile): Sealed<Buffer> {
  return new Sealed(chunks, (pieces) => {
    if (pieces.includes(undefined)) throw new Refusal('content-erased', `File ${id} was erased.`);
    return Buffer.concat(pieces.map((piece) => Buffer.from(piece?.value as string, 'base64')));
  });
}
