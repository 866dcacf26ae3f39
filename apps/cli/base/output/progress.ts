export interface Progress {
  update(done: number, total: number): void;
}

/** Draws a bar on standard error while the work goes on, and only on a terminal. `format` may hold {bar}, {value} and so on. */
export async function withProgress<Result>(
  format: string,
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  const { default: cliProgress } = await import('cli-progress');
  const bar = new cliProgress.SingleBar(
    { format, clearOnComplete: true, linewrap: true },
    cliProgress.Presets.shades_classic,
  );
  let started = false;
  const update = (done: number, total: number): void => {
    if (!started) bar.start(total, 0);
    started = true;
    bar.setTotal(total);
    bar.update(done);
  };
  try {
    return await work({ update });
  } finally {
    bar.stop();
  }
}
