import { useIsMutating, useMutation } from '@tanstack/react-query';
import { Paperclip, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { AttachedFile, Skill } from '#libs/configuration/schema';
import { useSession } from '../../base/api/session.js';
import { Button } from '../../base/ui/button.js';
import { Faults, TextArea, TextField, useFaults } from '../../base/ui/fields.js';
import { announceFailure } from '../../base/ui/toasts.js';
import { Chip } from './chips.js';
import { FileName } from './file-viewer.js';
import type { PartProps } from './part.js';

const UPLOAD = ['upload'];

/** A file is on its way into the configuration, so nothing may take that elsewhere yet. */
export function useUploading(): boolean {
  return useIsMutating({ mutationKey: UPLOAD }) > 0;
}

export function Knowledge({ config: { files, skills = [] }, set, readOnly }: PartProps): ReactNode {
  const faults = useFaults('config.skills').filter(({ path }) => !path.includes('].'));
  return (
    <div className="card list">
      <Files name="config.files" {...{ files, readOnly }} onChange={(next) => set({ files: next })} />
      {skills.map((skill, index) => (
        <SkillFields
          key={index}
          {...{ skill, index, readOnly }}
          onChange={(next) => set({ skills: next ? skills.with(index, next) : skills.toSpliced(index, 1) })}
        />
      ))}
      <div className="row">
        <div className="grow hint">
          <Faults faults={faults} />A skill is a named set of instructions, with files of its own.
        </div>
        {!readOnly && (
          <Button onClick={() => set({ skills: [...skills, { name: '', instructions: '' }] })}>
            <Plus /> Add a skill
          </Button>
        )}
      </div>
    </div>
  );
}

interface FilesProps {
  name: string;
  files: AttachedFile[] | undefined;
  readOnly: boolean;
  onChange: (files: AttachedFile[]) => void;
}

function Files({ name, files = [], readOnly, onChange }: FilesProps): ReactNode {
  // An upload takes a while, and must not undo what was typed meanwhile.
  const latest = useRef({ files, onChange });
  useLayoutEffect(() => void (latest.current = { files, onChange }));
  const { client } = useSession();
  const upload = useMutation({
    mutationKey: UPLOAD,
    onError: announceFailure,
    async mutationFn(chosen: File) {
      const { id } = await client.uploadFile({ content: new Uint8Array(await chosen.arrayBuffer()) });
      const others = latest.current.files.filter((file) => file.name !== chosen.name);
      latest.current.onChange([...others, { name: chosen.name, file: id }]);
    },
  });
  return (
    <div className="stack tight">
      <div className="row">
        <ul className="row grow">
          {files.length === 0 && <li className="hint">No files are attached.</li>}
          {files.map((file, index) => (
            <Chip
              key={index}
              text={file.name}
              onRemove={readOnly ? undefined : () => onChange(files.toSpliced(index, 1))}
            >
              <FileName of={file} />
            </Chip>
          ))}
        </ul>
        {!readOnly && (
          <label className="button">
            <Paperclip /> {upload.isPending ? 'Uploading…' : 'Attach a file'}
            <input
              className="unseen"
              type="file"
              onChange={({ target }) => {
                if (target.files?.[0]) upload.mutate(target.files[0]);
                target.value = '';
              }}
            />
          </label>
        )}
      </div>
      <Faults faults={useFaults(name)} />
    </div>
  );
}

interface SkillProps {
  skill: Skill;
  index: number;
  readOnly: boolean;
  /** Without a skill, it is removed. */
  onChange: (skill?: Skill) => void;
}

function SkillFields({ skill, index, readOnly, onChange }: SkillProps): ReactNode {
  const name = `config.skills[${index}]`;
  const bound = (field: 'name' | 'description' | 'instructions'): object => ({
    name: `${name}.${field}`,
    readOnly,
    value: skill[field] ?? '',
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...skill, [field]: target.value }),
  });
  return (
    <div className="stack" role="group" aria-label={`Skill ${index + 1}`}>
      <div className="columns">
        <TextField label="Skill" {...bound('name')} />
        <TextField label="When to use it" {...bound('description')} />
      </div>
      <TextArea label="How to do it" {...bound('instructions')} />
      <Files
        name={`${name}.files`}
        files={skill.files}
        readOnly={readOnly}
        onChange={(files) => onChange({ ...skill, files })}
      />
      {!readOnly && (
        <div className="row end">
          <Button tone="quiet" onClick={() => onChange()}>
            <Trash2 /> Remove this skill
          </Button>
        </div>
      )}
    </div>
  );
}
