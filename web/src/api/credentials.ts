// The caller's token. It lasts as long as the browser's tab, and no secret is ever kept.

import { createStore, recall, remember } from "../lib/store.ts";
import type { TokenResponse } from "./types.ts";

interface Credentials {
  token?: string;
  /** When to exchange the token for a new one. A provider's token cannot be. */
  renewAt?: number;
  /** The server has asked for a token, or for another. */
  refusal?: "no token" | "ended";
}

const key = "bergy.credentials";
const store = createStore(JSON.parse(recall("sessionStorage", key) ?? "{}") as Credentials);

function set(next: Credentials): void {
  remember("sessionStorage", key, JSON.stringify({ token: next.token, renewAt: next.renewAt }));
  store.set(next);
}

export const credentials = {
  get: store.get,
  subscribe: store.subscribe,
  issued: ({ access_token, expires_in }: TokenResponse) => {
    set({ token: access_token, renewAt: Date.now() + (expires_in * 1000) / 2 });
  },
  pasted: (token: string) => set({ token }),
  /** A late answer to a request with an earlier token changes nothing. */
  refused: (token: string | undefined) => {
    if (token === store.get().token) set({ refusal: token ? "ended" : "no token" });
  },
  forget: () => set({}),
};
