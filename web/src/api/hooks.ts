import { QueryClient, useMutation, useQuery } from "@tanstack/react-query";

import { ApiError, get, post, type Query } from "./client.ts";

export const queryClient = new QueryClient({
  defaultOptions: {
    // Some answers read every manifest, so they are asked for only when someone looks.
    queries: { retry: false, refetchOnWindowFocus: false, staleTime: 2000, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

interface Options<Body> {
  enabled?: boolean;
  /** Asks again every second while this holds. */
  pollWhile?: (body: Body) => boolean;
}

/** While only `query` changes, the last answer stays in view, so that paging does not flicker. */
export function useApi<Body>(path: string, query: Query = {}, options: Options<Body> = {}) {
  return useQuery<Body>({
    queryKey: [path, query],
    queryFn: ({ signal }) => get<Body>(path, query, signal),
    placeholderData: (last, asked) => (asked?.queryKey[0] === path ? last : undefined),
    enabled: options.enabled,
    refetchInterval: ({ state }) => (state.data && options.pollWhile?.(state.data) ? 1000 : false),
  });
}

export function refresh(): void {
  void queryClient.invalidateQueries();
}

/** After a conflict the page is drawn afresh too, so that a second try is about the table as it is. */
export function useChange<Request>(path: string) {
  return useMutation<unknown, Error, Request>({
    mutationFn: (request) => post(path, request),
    onSuccess: refresh,
    onError: (error) => error instanceof ApiError && error.status === 409 && refresh(),
  });
}
