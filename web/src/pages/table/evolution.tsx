import type { ReactNode } from "react";

import { useApi } from "../../api/hooks.ts";
import type { SchemaChange, SchemaHistory, SchemaVersion } from "../../api/types.ts";
import { plural } from "../../lib/format.ts";
import { useOffset } from "../../lib/navigation.ts";
import { Card, Pager } from "../../ui/layout.tsx";
import { Answer } from "../../ui/states.tsx";
import { Badge, type Tone, When } from "../../ui/values.tsx";
import { OrderTerms, SpecTerms } from "./overview.tsx";
import { tabHref, type TabProps } from "./tab.ts";

const limit = 25;
const tones: Partial<Record<SchemaChange["kind"], Tone>> = { added: "good", dropped: "bad" };

interface StepProps {
  title: string;
  isCurrent: boolean;
  aside?: ReactNode;
  children: ReactNode;
}

function Step({ title, isCurrent, aside, children }: StepProps) {
  return (
    <li className={isCurrent ? "current" : undefined}>
      <div className="row wrap">
        <h3>{title}</h3>
        {isCurrent && <Badge tone="accent">current</Badge>}
        <span className="row end grow muted small">{aside}</span>
      </div>
      {children}
    </li>
  );
}

function Change({ kind, column, from, to }: SchemaChange) {
  const isWhole = kind === "added" || kind === "dropped";
  return (
    <li className="row wrap">
      <Badge tone={tones[kind]}>{kind}</Badge>
      <strong>{column}</strong>
      {(from ?? to) !== null && (
        <code className="muted">
          {isWhole ? (to ?? from) : `${from ?? "none"} → ${to ?? "none"}`}
        </code>
      )}
    </li>
  );
}

function SchemaStep({ table, version }: Pick<TabProps, "table"> & { version: SchemaVersion }) {
  const { id, isCurrent, columnCount, firstSnapshot: first, changes } = version;
  const since = first && (
    <a href={tabHref(table, "history", { snapshot: first.id })}>
      first written <When time={first.time} />
    </a>
  );
  return (
    <Step title={`Schema ${id}`} isCurrent={isCurrent} aside={since}>
      {changes.length ? (
        <ul className="stack tight">
          {changes.map((change, index) => (
            <Change key={index} {...change} />
          ))}
        </ul>
      ) : (
        <p className="muted">{plural(columnCount, "column")}</p>
      )}
    </Step>
  );
}

export function EvolutionTab({ table, path }: TabProps) {
  const [offset, setOffset] = useOffset("offset");
  const schemas = useApi<SchemaHistory>(`${path}/schemas`, { offset, limit });
  return (
    <div className="split">
      <Card title="Schemas" hint="Columns are known by id, so a change rewrites no file.">
        <Answer to={schemas}>
          {(page) => (
            <>
              <ol className="timeline">
                {page.items.map((version) => (
                  <SchemaStep key={version.id} table={table} version={version} />
                ))}
              </ol>
              <Pager page={page} size={limit} of="schemas" onChange={setOffset} />
            </>
          )}
        </Answer>
      </Card>
      <div className="stack">
        <Card title="Partition specs" hint="A file keeps the spec that it was written with.">
          <ol className="timeline">
            {table.specs.map((spec) => (
              <Step key={spec.id} title={`Spec ${spec.id}`} isCurrent={spec.isCurrent}>
                <SpecTerms spec={spec} />
              </Step>
            ))}
          </ol>
        </Card>
        <Card title="Sort orders">
          <ol className="timeline">
            {table.sortOrders.map((order) => (
              <Step key={order.id} title={`Order ${order.id}`} isCurrent={order.isCurrent}>
                <OrderTerms order={order} />
              </Step>
            ))}
          </ol>
        </Card>
      </div>
    </div>
  );
}
