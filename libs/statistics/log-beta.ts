/** ln Γ(x) for x > 0: Stirling's series, after Γ(x) = Γ(x + 1) / x has moved x to where it is good to 1e-12. */
function logGamma(x: number): number {
  let divisor = 1;
  while (x < 10) divisor *= x++;
  const inverseSquare = 1 / (x * x);
  const series = (1 / 12 - inverseSquare * (1 / 360 - inverseSquare * (1 / 1260 - inverseSquare / 1680))) / x;
  return (x - 0.5) * Math.log(x) - x + Math.log(Math.sqrt(2 * Math.PI) / divisor) + series;
}

/** ln B(a, b), for a and b above 0. */
export function logBeta(a: number, b: number): number {
  return logGamma(a) + logGamma(b) - logGamma(a + b);
}

/** ln of the number of ways to choose k of n. */
export function logChoose(n: number, k: number): number {
  return -Math.log(n + 1) - logBeta(k + 1, n - k + 1);
}
