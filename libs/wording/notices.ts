import type { Subscription } from '#libs/api/routes/notices';
import type { AlertFailure } from '#libs/domain/notices/events';

export function failureInWords({ cause, status }: AlertFailure): string {
  return status ? `${cause} with ${status}` : cause;
}

export function recipientInWords({ email, endpoint }: Subscription): string {
  return endpoint ?? email ?? 'an erased address';
}

export function coverageInWords({ agents, covers, createdBy }: Subscription): string {
  if (covers?.length === 0) return `none, since ${createdBy} no longer operates them`;
  if (covers?.length === agents?.length) return agents?.join(', ') ?? 'all';
  return `${covers?.join(', ')}, since ${createdBy} operates no others`;
}
