import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePages, useRead } from '../../base/api/queries.js';
import { runAddress } from '../../base/ui/addresses.js';
import { Status } from '../../base/ui/badges.js';
import { Loaded, More } from '../../base/ui/loaded.js';
import { Section } from '../../base/ui/section.js';
import { shortId } from '../../base/ui/words.js';
import { Calls } from '../tools/calls.js';
import { Payload } from './run-page.js';
import { Transcript } from './transcript.js';
import './run-pair.css';

/** Two runs of the same input, side by side. */
export function RunPair({ sides }: { sides: { title: string; run: string | null }[] }): ReactNode {
  const id = sides.find(({ run }) => run)?.run;
  const first = useRead('getRun', !!id && { run: id }).data;
  return (
    <>
      {first && <Payload title="Input" value={first.input} erased={first.erased.input} />}
      <div className="run-pair">
        {sides.map(({ title, run }) => (
          <Section key={title} title={title}>
            {run ? <Side id={run} /> : <p className="muted">It did not run.</p>}
          </Section>
        ))}
      </div>
    </>
  );
}

function Side({ id }: { id: string }): ReactNode {
  const calls = usePages('listCalls', { run: id });
  return (
    <Loaded reading={useRead('getRun', { run: id })}>
      {({ status, output, erased }) => (
        <div className="stack">
          <p className="row">
            <Status of={status} /> <Link href={runAddress(id)}>Run {shortId(id)}</Link>
          </p>
          <Transcript run={id} />
          {!!calls.data?.length && <Calls calls={calls.data} />}
          <More of={calls} />
          <Payload title="Output" value={output} erased={erased.output} />
        </div>
      )}
    </Loaded>
  );
}
