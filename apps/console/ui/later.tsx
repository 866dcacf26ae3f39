import { type ComponentType, type ReactNode, useEffect, useState } from 'react';

/** A heavy component, fetched when first shown. With `lazy`, React would hold it back for 300 ms after its fallback. */
export function later<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  let known: { default: ComponentType<Props> } | undefined;
  return function Later(props: Props): ReactNode {
    const [loaded, setLoaded] = useState(known);
    const [failure, setFailure] = useState<Error>();
    useEffect(() => void load().then((module) => setLoaded((known = module)), setFailure), []);
    if (failure) throw failure;
    return loaded && <loaded.default {...props} />;
  };
}
