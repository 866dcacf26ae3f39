export const options = JSON.parse(process.argv[2]);

/** Tells the benchmark where this process listens, and stops when the benchmark lets go of it. */
export function serveBenchmark(url, close) {
  process.on('message', () => {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    process.send({ cpuMilliseconds: (userCPUTime + systemCPUTime) / 1000, peakMegabytes: maxRSS / 1024 });
  });
  process.once('disconnect', () => close().then(() => process.exit()));
  process.send({ url });
}
