import type { ReactNode } from 'react';
import type { Configuration } from '#libs/configuration/schema';
import { isShown, lacksSource } from '#libs/configuration/withheld';
import { sentence } from '#libs/wording/words';
import { type Input, useRead } from '../../base/api/queries.js';
import { Dialog } from '../../base/ui/dialog.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Section } from '../../base/ui/section.js';
import { SOURCE_HIDDEN, Value, Withheld } from '../../base/ui/value.js';
import { Chip } from './chips.js';
import { FileName } from './file-viewer.js';

export function VersionViewer({ of, onClose }: { of: Input<'getVersion'>; onClose: () => void }): ReactNode {
  return (
    <Dialog title={`Version ${of.version} of revision ${of.revision}`} size="wide" onClose={onClose}>
      <Loaded reading={useRead('getVersion', of)}>
        {({ config }) => (config ? <Fields config={config} /> : <Withheld>This version was erased.</Withheld>)}
      </Loaded>
    </Dialog>
  );
}

function Fields({ config }: { config: Configuration }): ReactNode {
  const hidden = lacksSource(config);
  const { instructions, files = [], ...rest } = config;
  const fields = Object.entries({ instructions, ...rest }).filter(([field]) => !hidden || isShown(field));
  const attached = [...files, ...(config.skills ?? []).flatMap((skill) => skill.files ?? [])];
  return (
    <div className="stack">
      {hidden && <Withheld>{SOURCE_HIDDEN}</Withheld>}
      {fields.map(([field, value]) => (
        <Section key={field} title={sentence(field)}>
          <div className="card padded">
            <Value of={value} />
          </div>
        </Section>
      ))}
      {attached.length > 0 && (
        <Section title="Files">
          <ul className="row">
            {attached.map((file, index) => (
              <Chip key={index} text={file.name}>
                <FileName of={file} />
              </Chip>
            ))}
          </ul>
        </Section>
      )}
    </div>
  );
}
