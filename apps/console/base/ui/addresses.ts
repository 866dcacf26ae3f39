import { useSearchParams } from 'wouter';

export const agentAddress = (agent: string, rest = ''): string => `/agents/${encodeURIComponent(agent)}${rest}`;
export const revisionAddress = (agent: string, revision: number): string =>
  agentAddress(agent, `/revisions/${revision}`);
export const proposalAddress = (agent: string, id: string): string => agentAddress(agent, `/proposals/${id}`);
export const trialAddress = (agent: string, id: string): string => agentAddress(agent, `/trials/${id}`);
export const rolloutAddress = (agent: string, candidate: number): string =>
  agentAddress(agent, `/rollout?revision=${candidate}`);
export const runAddress = (run: string): string => `/runs/${run}`;

type Setting = string | number | undefined;

/** State that stands in the address, so that it can be reloaded and sent to a colleague. `along` is set with it. */
export function useParameter(
  name: string,
): [string | undefined, (value: Setting, along?: Record<string, Setting>) => void] {
  const [parameters, setParameters] = useSearchParams();
  function set(value: Setting, along: Record<string, Setting> = {}): void {
    const next = new URLSearchParams(location.search);
    for (const [key, each] of Object.entries({ [name]: value, ...along })) {
      if (each === undefined || each === '') next.delete(key);
      else next.set(key, String(each));
    }
    setParameters(next, { replace: true });
  }
  return [parameters.get(name) ?? undefined, set];
}

export function wholeNumberIn(text: string | undefined): number | undefined {
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : undefined;
}
