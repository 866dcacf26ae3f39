import { Stamp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Witness } from '#libs/api/routes/audit/witnesses';
import { count, sentence } from '#libs/wording/words';
import { useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Badge } from '../../base/ui/badges.js';
import { Confirmation } from '../../base/ui/confirmation.js';
import { Secret } from '../../base/ui/copy-button.js';
import { Empty } from '../../base/ui/empty.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';
import { Page, Section } from '../../base/ui/section.js';
import { Table } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';

/** A cosignature appends no event, so the head's stream does not announce it. */
const POLL_MILLISECONDS = 2000;

export function Witnesses(): ReactNode {
  const reading = useRead('getWitnesses', {}, { every: POLL_MILLISECONDS });
  const administers = useMay('administer');
  return (
    <Page title="Witnesses">
      <Loaded reading={reading}>
        {({ origin, verifierKey, mayChangeOrigin, witnesses }) => (
          <>
            {witnesses.map(
              ({ name, problem }) =>
                problem && (
                  <Notice key={name} tone={problem.code === 'refused' ? 'danger' : 'warning'}>
                    <p className="wraps">
                      <strong>{name}</strong>: {problem.detail}
                    </p>
                  </Notice>
                ),
            )}
            <Table
              label="Witnesses"
              rows={witnesses}
              keyOf={({ name }) => name}
              columns={{
                Witness: ({ name }) => <span className="wraps">{name}</span>,
                State: (witness) => <State of={witness} />,
                Cosigned: ({ size }) => count(size, 'event'),
                At: ({ cosignedAt }) => (cosignedAt ? <Time at={cosignedAt} /> : 'Never'),
                Behind: ({ behind }) => count(behind, 'event'),
              }}
              empty={
                <Empty icon={Stamp} title="No witness cosigns this log">
                  A witness keeps even the holder of the key from rewriting history. Name one in the operator’s file.
                </Empty>
              }
            />
            <Section
              title="What a witness must be given"
              about="The log’s origin, and its verifier key. Neither is a secret."
              actions={
                administers &&
                mayChangeOrigin &&
                witnesses.some(({ problem }) => problem?.code === 'refused') && <NewOrigin />
              }
            >
              <Secret label="Origin" value={origin} />
              <Secret label="Verifier key" value={verifierKey} />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function State({ of: { problem, behind } }: { of: Witness }): ReactNode {
  if (problem) return <Badge hue={problem.code === 'refused' ? 'danger' : 'warning'}>{sentence(problem.code)}</Badge>;
  return behind === 0 ? <Badge hue="good">Up to date</Badge> : <Badge hue="info">Catching up</Badge>;
}

function NewOrigin(): ReactNode {
  return (
    <Confirmation verb="Change" label="Change the origin" what="the origin" change={(client) => client.changeOrigin()}>
      The log gets a new origin and verifier key, on record. Each witness must be given both, and whoever verifies your
      exports needs the new key.
    </Confirmation>
  );
}
