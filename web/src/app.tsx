import { useQuery } from "@tanstack/react-query";
import { useEffect, useSyncExternalStore } from "react";

import { get, requestToken } from "./api/client.ts";
import { credentials } from "./api/credentials.ts";
import { useApi } from "./api/hooks.ts";
import type { ServerInfo, Session } from "./api/types.ts";
import { Shell } from "./shell/shell.tsx";
import { SignIn } from "./shell/sign-in.tsx";
import { Failure, Loading } from "./ui/states.tsx";

function useRenewal(token: string | undefined, renewAt: number | undefined) {
  useEffect(() => {
    if (token === undefined || renewAt === undefined) return;
    const renew = async () => {
      const grant_type = "urn:ietf:params:oauth:grant-type:token-exchange";
      // If this fails, the token runs out, and the next request leads to the sign-in page.
      const next = await requestToken({ grant_type, subject_token: token }).catch(() => undefined);
      if (next && credentials.get().token === token) credentials.issued(next);
    };
    const longestTimer = 2 ** 31 - 1;
    const timer = setTimeout(() => void renew(), Math.min(renewAt - Date.now(), longestTimer));
    return () => clearTimeout(timer);
  }, [token, renewAt]);
}

function Blank({ error }: { error: Error | null }) {
  return <main className="centred">{error ? <Failure error={error} /> : <Loading />}</main>;
}

function SignedIn({ server }: { server: ServerInfo }) {
  const session = useApi<Session>("/session");
  if (!session.data) return <Blank error={session.error} />;
  return <Shell server={server} session={session.data} />;
}

export function App() {
  const { token, renewAt, refusal } = useSyncExternalStore(credentials.subscribe, credentials.get);
  useRenewal(token, renewAt);
  // An open server begins to ask for tokens when it gets its first principal.
  const server = useQuery({
    queryKey: ["/server", Boolean(refusal)],
    queryFn: () => get<ServerInfo>("/server", {}),
  });
  if (!server.data) return <Blank error={server.error} />;
  if (token === undefined && (server.data.signInRequired || refusal)) {
    return <SignIn server={server.data} hasEnded={refusal === "ended"} />;
  }
  return <SignedIn server={server.data} />;
}
