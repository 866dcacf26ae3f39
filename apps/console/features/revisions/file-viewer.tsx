import { Download } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { AttachedFile } from '#libs/configuration/schema';
import { useRead } from '../../base/api/queries.js';
import { Button } from '../../base/ui/button.js';
import { Dialog } from '../../base/ui/dialog.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Value } from '../../base/ui/value.js';
import { count } from '../../base/ui/words.js';

/** A file's name, which opens it. It is only ever shown as text, or saved. */
export function FileName({ of: { name, file } }: { of: AttachedFile }): ReactNode {
  const [open, setOpen] = useState(false);
  const bytes = useRead('downloadFile', open && { file });
  return (
    <>
      <button type="button" className="file-name" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {name}
      </button>
      {open && (
        <Dialog title={name} size="wide" onClose={() => setOpen(false)}>
          <Loaded reading={bytes}>{(read) => <Contents name={name} bytes={read} />}</Loaded>
        </Dialog>
      )}
    </>
  );
}

function Contents({ name, bytes }: { name: string; bytes: Uint8Array }): ReactNode {
  const text = useMemo(() => new TextDecoder().decode(bytes), [bytes]);
  function download(): void {
    // With any other type, a browser might run the file as a page of this origin.
    const href = URL.createObjectURL(new Blob([bytes.slice()], { type: 'application/octet-stream' }));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <div className="stack">
      <div className="row">
        <span className="grow muted">{count(bytes.length, 'byte')}</span>
        <Button onClick={download}>
          <Download /> Download
        </Button>
      </div>
      <div className="card padded">
        {/[\0\uFFFD]/.test(text) ? (
          <p className="muted">It is not UTF-8 text. Download it to open it.</p>
        ) : (
          <Value of={text} />
        )}
      </div>
    </div>
  );
}
