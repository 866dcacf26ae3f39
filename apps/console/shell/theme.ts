import { useLayoutEffect } from 'react';
import { Stored, useStored } from '../base/api/stored.js';

/** Without one, the system's. */
export const theme = Stored.at<'light' | 'dark'>('theme');

export function useAppliedTheme(): void {
  const chosen = useStored(theme);
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? '';
  }, [chosen]);
}
