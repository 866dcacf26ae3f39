import type { ShownLabels } from '#libs/api/routes/labels';
import type { SealedLabels } from '#libs/domain/kernel/labels';
import { type SealableFields, Sealed, sealed } from '#libs/domain/kernel/sealed';

export function presentLabels(labels: SealedLabels | undefined): SealableFields<ShownLabels> {
  const { conversation, user, tags, traceId, variables } = labels?.seals ?? {};
  return {
    conversation: sealed<string>(conversation),
    user: sealed<string>(user),
    tags: tags ? new Sealed([tags], ([piece]) => (piece?.value ?? []) as string[]) : [],
    traceId: sealed<string>(traceId),
    variables: sealed<Record<string, string>>(variables),
  };
}
