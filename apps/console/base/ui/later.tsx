import { type ComponentType, type ReactNode, useEffect, useState } from 'react';
import { BASE_PATH } from '../api/base.js';

/**
 * A heavy component, fetched when first shown. With `lazy`, React would hold it back for 300 ms after its fallback.
 * A page that is opened at one of its `addresses` fetches it at once, beside the reads that it waits for.
 */
export function later<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  addresses: RegExp,
): ComponentType<Props> {
  let known: { default: ComponentType<Props> } | undefined;
  const fetched = async (): Promise<typeof known> => (known = await load());
  // A failure comes again where the component is shown.
  if (addresses.test(location.pathname.slice(BASE_PATH.length))) fetched().catch(() => undefined);
  return function Later(props: Props): ReactNode {
    const [loaded, setLoaded] = useState(known);
    const [failure, setFailure] = useState<Error>();
    useEffect(() => void fetched().then(setLoaded, setFailure), []);
    if (failure) throw failure;
    return loaded && <loaded.default {...props} />;
  };
}
