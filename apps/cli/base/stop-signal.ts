const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Resolves at the first request to stop. A second one ends the process at once, as it would by default. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of SIGNALS) process.off(signal, stop);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
}
