import { Inject, Injectable } from '@nestjs/common';
import type { Clock } from '#libs/clock/clock';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { decrypt, encrypt } from '#libs/keys/encryption';
import { Keys } from '#libs/keys/keys';
import { CLOCK, KEY } from '../../platform/config/node.js';

export const TICKET_SECONDS = 15 * 60;

/** A sign-in that is under way travels encrypted with its caller, so that any node can finish it and none stores it. */
@Injectable()
export class Tickets {
  private readonly key: Buffer;

  constructor(
    @Inject(KEY) key: string,
    @Inject(CLOCK) private readonly clock: Clock,
  ) {
    this.key = new Keys(key, DEFAULT_WORKSPACE).derive('sign-in');
  }

  issue(owner: string, value: object): string {
    return encrypt(this.key, owner, JSON.stringify({ value, expires: this.clock.now() + TICKET_SECONDS * 1000 }));
  }

  /** Undefined if it has expired, or was not issued for this owner. */
  redeem<Value>(owner: string, ticket = ''): Value | undefined {
    try {
      const { value, expires } = JSON.parse(decrypt(this.key, owner, ticket)) as { value: Value; expires: number };
      return this.clock.now() < expires ? value : undefined;
    } catch {
      return undefined;
    }
  }
}
