import { credentials } from "./credentials.ts";
import type { ErrorBody, Namespace, TokenError, TokenRequest, TokenResponse } from "./types.ts";

/** Relative, like the pages' own files, so that a proxy may put the server under a prefix. */
const api = "v1/bergy/console";

export type Query = Record<string, string | number | undefined>;

export class ApiError extends Error {
  /** 0 if the server did not answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function serverUrl(): string {
  return new URL(".", location.href).href.replace(/\/$/, "");
}

export function joinLevels(namespace: Namespace): string {
  return namespace.join("\x1f");
}

export function pathOf(kind: "table" | "view", namespace: Namespace, name: string): string {
  const levels = encodeURIComponent(joinLevels(namespace));
  return `/namespaces/${levels}/${kind}s/${encodeURIComponent(name)}`;
}

function queryString(query: Query): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    value === undefined || value === "" ? [] : [`${key}=${encodeURIComponent(value)}`],
  );
  return pairs.length ? `?${pairs.join("&")}` : "";
}

async function messageOf(response: Response): Promise<string> {
  try {
    const body = (await response.json()) as ErrorBody | TokenError;
    return "error_description" in body ? body.error_description : body.error.message;
  } catch {
    return `The server answered ${response.status} ${response.statusText}.`;
  }
}

async function send<Body>(url: string, request: RequestInit): Promise<Body> {
  let response: Response;
  try {
    response = await fetch(url, { ...request, credentials: "omit" });
  } catch (error) {
    if (request.signal?.aborted) throw error;
    throw new ApiError(0, "Check that bergy serve is still running, and that you can reach it.");
  }
  if (!response.ok) throw new ApiError(response.status, await messageOf(response));
  return (await response.json()) as Body;
}

async function sendSigned<Body>(path: string, request: RequestInit): Promise<Body> {
  // A browser takes such a name for a step in the path, even escaped, and would ask for another.
  if (/^[^?]*\/\.\.?([/?]|$)/.test(path)) {
    throw new ApiError(
      400,
      "A browser cannot ask for a name of one or two dots. Use bergy describe.",
    );
  }
  const { token } = credentials.get();
  const headers = new Headers(request.headers);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  try {
    return await send<Body>(api + path, { ...request, headers });
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) credentials.refused(token);
    throw error;
  }
}

export function get<Body>(path: string, query: Query, signal?: AbortSignal): Promise<Body> {
  return sendSigned(path + queryString(query), { signal });
}

export function post<Body>(path: string, body: unknown): Promise<Body> {
  const headers = { "Content-Type": "application/json" };
  return sendSigned(path, { method: "POST", headers, body: JSON.stringify(body) });
}

export function requestToken(form: TokenRequest): Promise<TokenResponse> {
  return send("v1/oauth/tokens", { method: "POST", body: new URLSearchParams(form) });
}

/** Fails unless the server takes `token`. */
export async function checkToken(token: string): Promise<void> {
  if (!/^[\x21-\x7e]+$/.test(token)) throw new ApiError(400, "Paste the token alone, on one line.");
  await send(`${api}/session`, { headers: { Authorization: `Bearer ${token}` } });
}
