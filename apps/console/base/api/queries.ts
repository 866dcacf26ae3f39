import {
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
} from '@tanstack/react-query';
import { useState } from 'react';
import { allItems, type CallOptions, type Client, isRefusal } from '#libs/api/client';
import { LIMITS } from '#libs/configuration/limits';
import { Intent } from './intent.js';
import { problemOf } from './problems.js';
import { useSession } from './session.js';

type Name = keyof Client;
export type Input<N extends Name> = NonNullable<Parameters<Client[N]>[0]>;
export type Answer<N extends Name> = Awaited<ReturnType<Client[N]>>;
export type Item<N extends Name> = Answer<N> extends { items: (infer Each)[] } ? Each : never;
type PageOf<N extends Name> = { items: Item<N>[]; next: string | null };

export interface Reading<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

export interface Pages<Each> extends Reading<Each[]> {
  /** Missing after the last page. */
  more?: () => void;
  loadingMore: boolean;
}

interface ReadOptions {
  /** Goes on showing the last answer while that to a new input is on its way. */
  keep?: boolean;
  /** It is not read again while it is shown. For an answer that is costly and settled. */
  once?: boolean;
  /** It is also read this often, in milliseconds. For an answer that changes while the log does not. */
  every?: number;
}

export function createCache(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      // The head's stream says when to read again, and whether the server can be reached.
      queries: {
        networkMode: 'always',
        staleTime: Infinity,
        // What is not shown is not kept current, so it is not kept.
        gcTime: 0,
        retry: (tries, error) => tries < 1 && !isRefusal(error),
      },
      mutations: { networkMode: 'always' },
    },
  });
}

function call<Result>(client: Client, name: Name, input: unknown, signal: AbortSignal): Promise<Result> {
  return (client[name] as (input: unknown, options: CallOptions) => Promise<Result>)(input, { signal });
}

function useReading<Data>(
  queryKey: [Name, unknown, ...string[]],
  read: (client: Client, signal: AbortSignal) => Promise<Data>,
  { keep, once, every }: ReadOptions = {},
): Reading<Data> {
  const { client } = useSession();
  const { data, error, refetch } = useQuery<Data, Error, Data>({
    queryKey,
    queryFn: ({ signal }) => read(client, signal),
    enabled: queryKey[1] !== false,
    refetchInterval: every,
    ...(once && { staleTime: 'static' }),
    ...(keep && { placeholderData: keepPreviousData }),
  });
  return { data, error, refetch };
}

/** A route's answer, kept current. With `false` as its input nothing is asked. */
export function useRead<N extends Name>(name: N, input: Input<N> | false, options?: ReadOptions): Reading<Answer<N>> {
  return useReading([name, input], (client, signal) => call(client, name, input, signal), options);
}

/** Null where the server says that there is no such thing. */
export function useOptional<N extends Name>(name: N, input: Input<N> | false): Reading<Answer<N> | null> {
  return useReading([name, input], (client, signal) =>
    call<Answer<N>>(client, name, input, signal).catch((error: unknown) => {
      if (['not-found', 'nothing-to-roll-back-to'].includes(problemOf(error)?.code ?? '')) return null;
      throw error;
    }),
  );
}

export function useAll<N extends Name>(name: N, input: Input<N> | false, options?: ReadOptions): Reading<Item<N>[]> {
  async function readAll(client: Client, signal: AbortSignal): Promise<Item<N>[]> {
    const items: Item<N>[] = [];
    const page = (cursor?: string): Promise<PageOf<N>> =>
      call(client, name, { ...input, limit: LIMITS.pageItems, cursor }, signal);
    for await (const item of allItems(page)) items.push(item);
    return items;
  }
  return useReading([name, input, 'all'], readAll, options);
}

export function usePages<N extends Name>(name: N, input: Input<N> | false): Pages<Item<N>> & { first?: Answer<N> } {
  const { client } = useSession();
  const { data, error, refetch, hasNextPage, fetchNextPage, isFetchingNextPage } = useInfiniteQuery({
    queryKey: [name, input, 'pages'],
    queryFn: ({ pageParam, signal }) => call<PageOf<N>>(client, name, { ...input, cursor: pageParam }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    enabled: input !== false,
  });
  return {
    data: data?.pages.flatMap(({ items }) => items),
    first: data?.pages[0] as Answer<N> | undefined,
    error,
    refetch,
    more: hasNextPage ? () => void fetchNextPage() : undefined,
    loadingMore: isFetchingNextPage,
  };
}

/** A change, which is made once however often it has to be tried. It counts as pending until the page shows what came of it. */
export function useChange<Result, Argument = void>(
  change: (client: Client, argument: Argument) => Promise<Result>,
  onDone?: (result: Result) => void,
): UseMutationResult<Result, Error, Argument> {
  const { client } = useSession();
  const cache = useQueryClient();
  const [intent] = useState(() => new Intent());
  return useMutation({
    mutationFn: (argument: Argument) => intent.attempt(client, (keyed) => change(keyed, argument)),
    async onSuccess(result) {
      await cache.invalidateQueries();
      onDone?.(result);
    },
  });
}
