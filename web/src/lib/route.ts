// Everything that a page shows is in the URL's fragment, so that a link shows the same again:
// #/table/sales/orders?tab=metadata&snapshot=1&filter=id%20%3D%207

import type { Entry, Namespace } from "../api/types.ts";

export type Params = Record<string, string | undefined>;

export interface Route {
  /** "browse", "table", "view", "search" or "admin", if the link is sound. */
  page: string;
  names: string[];
  params: Params;
}

export function parseRoute(hash: string): Route {
  const [path = "", ...query] = hash.replace(/^#\/?/, "").split("?");
  const params = Object.fromEntries(new URLSearchParams(query.join("?")));
  try {
    const [page = "browse", ...names] = path.split("/").filter(Boolean).map(decodeURIComponent);
    return { page, names, params };
  } catch {
    return { page: "malformed", names: [], params };
  }
}

/** Also escapes what chat and mail programs take for the end of a link. */
function encode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
}

export function href(page: string, names: string[] = [], params: Params = {}): string {
  const pairs = Object.entries(params).flatMap(([key, value]) =>
    value ? [`${encode(key)}=${encode(value)}`] : [],
  );
  const path = [page, ...names].map(encode).join("/");
  return `#/${path}${pairs.length ? `?${pairs.join("&")}` : ""}`;
}

export function namespaceHref(namespace: Namespace): string {
  return href("browse", namespace);
}

export function entryHref({ kind, namespace, name }: Entry): string {
  return href(kind === "namespace" ? "browse" : kind, [...namespace, name]);
}

/** A parameter that counts from 0. Anything else in a link means the start. */
export function ordinal(text: string | undefined): number {
  return text && /^\d{1,9}$/.test(text) ? Number(text) : 0;
}

export function oneOf<Choice extends string>(
  text: string | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  return choices.find((choice) => choice === text);
}
