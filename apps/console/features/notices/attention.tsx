import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { AttentionItem } from '#libs/api/routes/attention';
import { useRead } from '../../base/api/queries.js';
import { Badge } from '../../base/ui/badges.js';
import { Button } from '../../base/ui/button.js';
import { Opener } from '../../base/ui/dialog.js';
import { Failure } from '../../base/ui/notice.js';
import { Section } from '../../base/ui/section.js';
import { Time } from '../../base/ui/time.js';
import { figure } from '../../base/ui/words.js';
import { addressOf, KINDS } from '../agents/concerns.js';
import { Dismissal } from '../evaluations/guard-notice.js';
import { HeldCases } from '../scheduling/held-cases.js';

/** So that many of one kind do not bury the others. */
const SHOWN_OF_A_KIND = 3;

export function Attention(): ReactNode {
  const { data, error } = useRead('getAttention', {});
  const [all, setAll] = useState(false);
  // An empty space must not pass for "nothing waits".
  if (!data) return error && <Failure error={error} />;
  const { items, incomplete } = data;
  if (items.length === 0) return null;
  const shown = all ? items : items.filter(({ kind }, at) => items[at - SHOWN_OF_A_KIND]?.kind !== kind);
  return (
    <Section title="Needs a person" about={incomplete.length > 0 && 'More wait than can be listed here.'}>
      <ul className="card list">
        {shown.map((item) => (
          <Row key={`${item.kind} ${item.agent} ${item.id}`} item={item} />
        ))}
      </ul>
      {shown.length < items.length && (
        <Button className="more" onClick={() => setAll(true)}>
          Show all {figure(items.length)}
        </Button>
      )}
    </Section>
  );
}

function Row({ item }: { item: AttentionItem }): ReactNode {
  const { kind, id, agent, summary, since, mayAct } = item;
  const { text, hue } = KINDS[kind];
  const ofGuard = kind === 'rolled-back' || kind === 'rollback-refused';
  return (
    <li className="row">
      <div className="grow wraps stack tight">
        <p className="row">
          <Badge hue={hue}>{text}</Badge>
          <b>{agent ?? id}</b>
          {since && (
            <span className="hint">
              <Time at={since} />
            </span>
          )}
          {!mayAct && <span className="hint">Waits for somebody else</span>}
        </p>
        <p>{summary}</p>
      </div>
      <div className="row">
        {agent && ofGuard && mayAct && <Dismissal agent={agent} revision={Number(id)} />}
        {agent ? (
          <Link href={addressOf(agent, item)} className="button" aria-label={`Open: ${text}, ${agent}`}>
            Open
          </Link>
        ) : (
          <Opener label="Open" name={`Open: ${text}, ${id}`}>
            {(close) => <HeldCases queue={id} onClose={close} />}
          </Opener>
        )}
      </div>
    </li>
  );
}
