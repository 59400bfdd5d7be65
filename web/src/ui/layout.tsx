import { ChevronLeft, ChevronRight, type LucideIcon, RefreshCw } from "lucide-react";
import { Fragment, type ReactNode, useId } from "react";

import { refresh } from "../api/hooks.ts";
import type { Namespace, Page } from "../api/types.ts";
import { count } from "../lib/format.ts";
import { namespaceHref } from "../lib/route.ts";
import { IconButton } from "./button.tsx";

interface HeaderProps {
  /** The namespace that the page's subject lies in. */
  within?: Namespace;
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}

export function PageHeader({ within, icon: Icon, title, children }: HeaderProps) {
  return (
    <header className="page-header">
      {within && (
        <nav className="crumbs" aria-label="Breadcrumbs">
          {["Catalog", ...within].map((level, depth) => (
            <Fragment key={depth}>
              <a href={namespaceHref(within.slice(0, depth))}>{level}</a>
              <ChevronRight />
            </Fragment>
          ))}
        </nav>
      )}
      <div className="row">
        <Icon className="page-icon" />
        <h1>{title}</h1>
        <div className="row end grow muted">
          {children}
          <IconButton icon={RefreshCw} label="Refresh" onPress={refresh} />
        </div>
      </div>
    </header>
  );
}

interface TabsProps {
  tabs: readonly { id: string; label: string }[];
  current: string;
  hrefOf: (id: string) => string;
}

export function TabLinks({ tabs, current, hrefOf }: TabsProps) {
  return (
    <nav className="tabs" aria-label="Sections">
      {tabs.map(({ id, label }) => (
        <a key={id} href={hrefOf(id)} aria-current={id === current && "page"}>
          {label}
        </a>
      ))}
    </nav>
  );
}

interface CardProps {
  title: string;
  hint?: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Card({ title, hint, actions, children }: CardProps) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header>
        <div className="grow">
          <h2 id={id}>{title}</h2>
          {hint && <p className="muted">{hint}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}

interface StatProps {
  label: string;
  value: string;
  badge?: ReactNode;
  children?: ReactNode;
}

export function Stat({ label, value, badge, children }: StatProps) {
  return (
    <div className="stat" role="group" aria-label={label}>
      <div className="row">
        <span className="muted grow">{label}</span>
        {badge}
      </div>
      <strong>{value}</strong>
      {children && <div className="muted small">{children}</div>}
    </div>
  );
}

interface PagerProps {
  page: Page<unknown>;
  size: number;
  /** Plural, such as "snapshots". */
  of: string;
  onChange: (offset: number) => void;
}

export function Pager({ page: { items, offset, total }, size, of, onChange }: PagerProps) {
  if (offset === 0 && total <= size) return null;
  const end = offset + items.length;
  const lastOffset = Math.max(0, Math.ceil(total / size) - 1) * size;
  return (
    <nav className="pager" aria-label={`Pages of ${of}`}>
      <span className="muted grow">
        {items.length ? `${count(offset + 1)}–${count(end)}` : "Past the end"} of {count(total)}{" "}
        {of}
      </span>
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        isDisabled={offset === 0}
        onPress={() => onChange(Math.min(lastOffset, Math.max(0, offset - size)))}
      />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        isDisabled={end >= total}
        onPress={() => onChange(end)}
      />
    </nav>
  );
}
