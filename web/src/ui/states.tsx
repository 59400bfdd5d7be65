// What stands in for content that is loading, absent or refused.

import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Lock, type LucideIcon, RefreshCw, SearchX, Unplug } from "lucide-react";
import type { ReactNode } from "react";

import { ApiError } from "../api/client.ts";
import { refresh } from "../api/hooks.ts";
import { Button } from "./button.tsx";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div className="loading" role="status">
      <span className="spinner" />
      {label}…
    </div>
  );
}

/** The server's messages are written to follow "error: ". */
function sentence(message: string): string {
  return message.replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}

export function Alert({ message }: { message: string }) {
  return (
    <div className="alert" role="alert">
      <CircleAlert />
      <p>{sentence(message)}</p>
    </div>
  );
}

const failures: Record<number, { icon: LucideIcon; title: string; advice?: string }> = {
  0: { icon: Unplug, title: "The server does not answer" },
  403: {
    icon: Lock,
    title: "You have no access to this",
    advice: "An administrator can give it with bergy admin grant.",
  },
  404: {
    icon: SearchX,
    title: "Not found",
    advice: "It may have been renamed, dropped or expired since this link was made.",
  },
};

export function Failure({ error }: { error: Error }) {
  const status = error instanceof ApiError ? error.status : 500;
  // The way out of bad input is to change it, and the message says how.
  if (status === 400) return <Alert message={error.message} />;
  // The server also refuses what no grant would allow, such as a file outside a table's folder.
  const failure =
    status === 403 && !error.message.includes("' may not ") ? undefined : failures[status];
  const { icon = CircleAlert, title = "This could not be read", advice } = failure ?? {};
  return (
    <div role="alert">
      <Empty icon={icon} title={title}>
        <p className="message">{sentence(error.message)}</p>
        {advice && <p>{advice}</p>}
        <Button icon={RefreshCw} onPress={refresh}>
          Try again
        </Button>
      </Empty>
    </div>
  );
}

interface AnswerProps<Body> {
  to: UseQueryResult<Body>;
  /** What the server is doing, if that can take a while. */
  waiting?: string;
  children: (body: Body) => ReactNode;
}

export function Answer<Body>({ to: query, waiting, children }: AnswerProps<Body>) {
  if (query.isError) return <Failure error={query.error} />;
  if (query.isPending) return <Loading label={waiting} />;
  return (
    <div className="answer" aria-busy={query.isPlaceholderData}>
      {children(query.data)}
    </div>
  );
}
