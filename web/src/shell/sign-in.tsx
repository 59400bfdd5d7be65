import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Form } from "react-aria-components";

import { checkToken, requestToken } from "../api/client.ts";
import { credentials } from "../api/credentials.ts";
import { queryClient } from "../api/hooks.ts";
import type { ServerInfo } from "../api/types.ts";
import { useTitle } from "../lib/navigation.ts";
import { Button } from "../ui/button.tsx";
import { Segments, TextField } from "../ui/fields.tsx";
import { Alert } from "../ui/states.tsx";
import { Brand } from "./brand.tsx";

async function signIn(form: FormData): Promise<void> {
  const field = (name: string) => (form.get(name) as string).trim();
  if (form.has("token")) {
    await checkToken(field("token"));
    credentials.pasted(field("token"));
    return;
  }
  const client_id = field("principal");
  // `bergy admin` prints NAME:SECRET, which people paste whole.
  const client_secret = field("secret").split(":").at(-1) ?? "";
  const grant_type = "client_credentials";
  credentials.issued(await requestToken({ grant_type, client_id, client_secret }));
}

export function SignIn({ server, hasEnded }: { server: ServerInfo; hasEnded: boolean }) {
  useTitle("Sign in");
  // The next to sign in must not see what the last one did.
  useEffect(() => queryClient.removeQueries({ type: "inactive" }), []);
  const [method, setMethod] = useState<"secret" | "token">("secret");
  const attempt = useMutation({ mutationFn: signIn, gcTime: 0 });
  return (
    <main className="centred">
      <Brand />
      <Form
        className="card sign-in stack"
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate(new FormData(event.currentTarget));
        }}
      >
        <h1>Sign in</h1>
        {hasEnded && <p className="muted">Your session has ended. Sign in to carry on.</p>}
        {server.takesOidcTokens && (
          <Segments
            label="Sign in with"
            value={method}
            onChange={setMethod}
            choices={[
              { id: "secret", label: "Name and secret" },
              { id: "token", label: "OIDC token" },
            ]}
          />
        )}
        {method === "secret" ? (
          <>
            <TextField label="Name" name="principal" autoComplete="username" isRequired autoFocus />
            <TextField
              label="Secret"
              name="secret"
              type="password"
              autoComplete="current-password"
              isRequired
            />
          </>
        ) : (
          <TextField label="Token" name="token" type="password" autoComplete="off" isRequired />
        )}
        {attempt.error && <Alert message={attempt.error.message} />}
        <Button type="submit" tone="primary" isPending={attempt.isPending}>
          Sign in
        </Button>
      </Form>
      <p className="muted small">
        No secret yet? An administrator makes one with <code>bergy admin add-principal</code>.
      </p>
    </main>
  );
}
