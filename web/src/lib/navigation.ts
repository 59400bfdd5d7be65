import { useEffect, useSyncExternalStore } from "react";

import { href, ordinal, type Params, parseRoute, type Route } from "./route.ts";
import { createStore } from "./store.ts";

const current = createStore(parseRoute(location.hash));
addEventListener("hashchange", () => current.set(parseRoute(location.hash)));

export function useRoute(): Route {
  return useSyncExternalStore(current.subscribe, current.get);
}

/** A small step, such as a selection, replaces the history's entry, so that Back leaves the page. */
export function navigate(target: string, how: "push" | "replace" = "push"): void {
  history[`${how}State`](null, "", target);
  current.set(parseRoute(target));
}

export function setParams(changes: Params, how: "push" | "replace" = "replace"): void {
  const { page, names, params } = current.get();
  navigate(href(page, names, { ...params, ...changes }), how);
}

/** The offset of a paged list, kept in the link as `name`. */
export function useOffset(name: string): [number, (offset: number) => void] {
  const offset = ordinal(useRoute().params[name]);
  return [offset, (next) => setParams({ [name]: next ? String(next) : undefined })];
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Bergy`;
  }, [title]);
}
