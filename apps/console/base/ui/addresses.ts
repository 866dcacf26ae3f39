import { useSearchParams } from 'wouter';

export const agentAddress = (agent: string, rest = ''): string => `/agents/${encodeURIComponent(agent)}${rest}`;
export const revisionAddress = (agent: string, revision: number): string =>
  agentAddress(agent, `/revisions/${revision}`);
export const proposalAddress = (agent: string, id: string): string => agentAddress(agent, `/proposals/${id}`);
export const runAddress = (run: string): string => `/runs/${run}`;

/** State that stands in the address, so that it can be reloaded and sent to a colleague. */
export function useParameter(name: string): [string | undefined, (value: string | number | undefined) => void] {
  const [parameters, setParameters] = useSearchParams();
  function set(value: string | number | undefined): void {
    const next = new URLSearchParams(location.search);
    if (value === undefined || value === '') next.delete(name);
    else next.set(name, String(value));
    setParameters(next, { replace: true });
  }
  return [parameters.get(name) ?? undefined, set];
}

export function wholeNumberIn(text: string | undefined): number | undefined {
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : undefined;
}
