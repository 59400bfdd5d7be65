// The ways in which a value is shown.

import { Eye, Folder, GitBranch, type LucideIcon, Table2, Tag } from "lucide-react";
import { Fragment, type ReactNode } from "react";

import type { Entry, Properties, Ref, Time } from "../api/types.ts";
import { ago, fileName, timestamp } from "../lib/format.ts";
import { CopyButton } from "./button.tsx";

export type Tone = "neutral" | "accent" | "good" | "warning" | "bad";

export const entryIcons: Record<Entry["kind"], LucideIcon> = {
  namespace: Folder,
  table: Table2,
  view: Eye,
};

export const refIcons: Record<Ref["kind"], LucideIcon> = { branch: GitBranch, tag: Tag };

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function When({ time, exactly }: { time: Time; exactly?: boolean }) {
  const exact = timestamp(time);
  return <time title={exactly ? ago(time) : `${exact} UTC`}>{exactly ? exact : ago(time)}</time>;
}

/** Cut in the middle, since the names of a table's files differ at both ends. */
export function FileName({ path }: { path: string }) {
  const name = fileName(path);
  return (
    <span className="file-name mono" title={path}>
      <span className="clip">{name.slice(0, -14)}</span>
      <span>{name.slice(-14)}</span>
    </span>
  );
}

export function Copyable({ text, what }: { text: string; what: string }) {
  return (
    <span className="copyable">
      <code>{text}</code>
      <CopyButton text={text} what={what} />
    </span>
  );
}

export function Code({ title, code }: { title: string; code: string }) {
  return (
    <figure className="code">
      <figcaption className="row">
        <span className="grow">{title}</span>
        <CopyButton text={code} what={title} />
      </figcaption>
      <pre tabIndex={0}>{code}</pre>
    </figure>
  );
}

export function Facts({ of: facts }: { of: [string, ReactNode][] }) {
  return (
    <dl className="facts">
      {facts.map(([term, value]) => (
        <Fragment key={term}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function PropertyList({ of: properties }: { of: Properties }) {
  const entries = Object.entries(properties);
  if (!entries.length) return <p className="inset muted">None are set.</p>;
  return (
    <div className="properties mono">
      <Facts of={entries} />
    </div>
  );
}
