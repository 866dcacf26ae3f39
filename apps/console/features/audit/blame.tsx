import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type * as api from '#libs/api/routes/audit/audit';
import { itemInWords } from '#libs/wording/blame';
import { sentence } from '#libs/wording/words';
import { useNaming } from '../../base/api/people.js';
import { useAll, useRead } from '../../base/api/queries.js';
import { useSourceHidden } from '../../base/api/session.js';
import { revisionAddress, useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Section } from '../../base/ui/section.js';
import { Time } from '../../base/ui/time.js';
import { SOURCE_HIDDEN, Withheld } from '../../base/ui/value.js';
import { figure } from '../../base/ui/words.js';

type Line = api.Blame['lines'][number];

function originKey({ text, ...origin }: Line): string {
  return JSON.stringify(origin);
}

/** Neighbouring lines that came in together. */
function stretchesOf(lines: Line[]): { start: number; origin: Line; texts: string[] }[] {
  const stretches: ReturnType<typeof stretchesOf> = [];
  lines.forEach((line, index) => {
    const last = stretches.at(-1);
    if (last && originKey(last.origin) === originKey(line)) last.texts.push(line.text);
    else stretches.push({ start: index + 1, origin: line, texts: [line.text] });
  });
  return stretches;
}

function Origin({ agent, origin }: { agent: string; origin: Omit<Line, 'text'> }): ReactNode {
  const named = useNaming();
  return (
    <div className="hint">
      <Link href={revisionAddress(agent, origin.revision)}>Revision {origin.revision}</Link>
      {origin.uncertain && ' or earlier'}, {named(origin.member)}, <Time at={origin.time} />
      {origin.writtenIn && (
        <>
          , in{' '}
          <Link href={revisionAddress(origin.writtenIn.agent, origin.writtenIn.revision)}>
            {origin.writtenIn.agent}
          </Link>
        </>
      )}
      <p className="clip" title={origin.description ?? undefined}>
        {origin.description}
      </p>
    </div>
  );
}

export function Blame({ agent }: { agent: string }): ReactNode {
  const hidden = useSourceHidden();
  const [chosen, choose] = useParameter('revision');
  const blame = useRead('getBlame', !hidden && { agent, revision: wholeNumberIn(chosen) });
  const revisions = useAll('listRevisions', !hidden && { agent }).data ?? [];
  if (hidden) return <Withheld>{SOURCE_HIDDEN}</Withheld>;
  return (
    <>
      <select
        className="input"
        aria-label="Revision"
        value={chosen ?? ''}
        onChange={({ target }) => choose(target.value)}
      >
        <option value="">The active revision</option>
        {revisions.toReversed().map(({ number, state, name }) => (
          <option key={number} value={number}>
            Revision {number} ({state}) {name}
          </option>
        ))}
      </select>
      <Loaded reading={blame}>
        {({ revision, lines, fields, next }) => (
          <>
            <Section
              title={`Who brought in each line of revision ${revision}`}
              about={next && `The first ${figure(lines.length)} lines. The command line shows them all.`}
            >
              <ol className="card list blame">
                {stretchesOf(lines).map(({ start, origin, texts }) => (
                  <li key={start}>
                    <Origin agent={agent} origin={origin} />
                    <div>
                      {texts.map((text, offset) => (
                        <pre key={offset} className="value" data-line={start + offset}>
                          {text}
                        </pre>
                      ))}
                    </div>
                  </li>
                ))}
              </ol>
            </Section>
            {fields.length > 0 && (
              <Section title="Who brought in the rest">
                <ul className="card list blame">
                  {fields.map((each) => (
                    <li key={`${each.field} ${each.item}`}>
                      <Origin agent={agent} origin={each} />
                      <p className="wraps">
                        <span className="muted">{sentence(each.field)}:</span> {itemInWords(each)}
                      </p>
                    </li>
                  ))}
                </ul>
              </Section>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
