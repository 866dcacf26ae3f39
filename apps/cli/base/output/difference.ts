import type { CapabilityChange } from '#libs/configuration/capabilities';
import type { FieldChange } from '#libs/configuration/diff';
import { bold, cyan, dim, green, red, yellow } from './style.js';

export interface Difference {
  diff: FieldChange[] | null;
  capabilityChanges?: CapabilityChange[] | null;
}

const PATCH_STYLES: Record<string, (line: string) => string> = { '+': green, '-': red, '@': cyan };
const EFFECT_STYLES = { widening: yellow, narrowing: green, neither: dim, breaking: red };

function patchLines({ field, patch }: FieldChange): string[] {
  const lines = patch.split('\n').slice(0, -1);
  return [bold(field), ...lines.map((line) => PATCH_STYLES[line.charAt(0)]?.(line) ?? line)];
}

function capabilityLine({ field, item, change, effect }: CapabilityChange): string {
  const what = effect === 'breaking' ? 'is now required, so a run without it fails' : change;
  return `  ${EFFECT_STYLES[effect](effect.padEnd(9))}  ${field}${item === undefined ? '' : `: ${item}`} ${what}`;
}

export function differenceLines({ diff, capabilityChanges }: Difference): string[] {
  if (diff === null) return ['The difference cannot be shown, because a configuration was erased.'];
  if (diff.length === 0) return ['No difference.'];
  const capabilities = capabilityChanges?.map(capabilityLine) ?? [];
  return [
    ...diff.flatMap(patchLines),
    ...(capabilities.length > 0 ? ['', bold('Capability changes'), ...capabilities] : []),
  ];
}
