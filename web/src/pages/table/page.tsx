import { Table2 } from "lucide-react";
import { lazy, Suspense, useEffect } from "react";

import { pathOf } from "../../api/client.ts";
import { useApi } from "../../api/hooks.ts";
import type { Namespace, TableOverview } from "../../api/types.ts";
import { useRoute, useTitle } from "../../lib/navigation.ts";
import { PageHeader, TabLinks } from "../../ui/layout.tsx";
import { Answer, Loading } from "../../ui/states.tsx";
import { Badge, When } from "../../ui/values.tsx";
import { ConnectTab } from "./connect.tsx";
import { EvolutionTab } from "./evolution.tsx";
import { HistoryTab } from "./history.tsx";
import { MetadataTab } from "./metadata.tsx";
import { OverviewTab } from "./overview.tsx";
import { RowsTab } from "./rows.tsx";
import { tabHref } from "./tab.ts";

// The chart library is as large as all the rest.
const HealthTab = lazy(async () => ({ default: (await import("./health.tsx")).HealthTab }));

const tabs = [
  { id: "overview", label: "Overview", Content: OverviewTab },
  { id: "rows", label: "Rows", Content: RowsTab },
  { id: "evolution", label: "Evolution", Content: EvolutionTab },
  { id: "history", label: "History", Content: HistoryTab },
  { id: "metadata", label: "Metadata", Content: MetadataTab },
  { id: "health", label: "Health", Content: HealthTab },
  { id: "connect", label: "Connect", Content: ConnectTab },
] as const;

export function TablePage({ namespace, name }: { namespace: Namespace; name: string }) {
  const { tab, snapshot, filter } = useRoute().params;
  const { id, label, Content } = tabs.find((candidate) => candidate.id === tab) ?? tabs[0];
  useTitle(`${name} · ${label}`);
  const path = pathOf("table", namespace, name);
  const query = useApi<TableOverview>(path);
  // A busy table moves on while someone looks at it.
  const { refetch } = query;
  useEffect(() => void refetch({ cancelRefetch: false }), [id, refetch]);
  return (
    <>
      <PageHeader within={namespace} icon={Table2} title={name}>
        {query.data && (
          <>
            <span className="small">
              Updated <When time={query.data.lastUpdated} />
            </span>
            <Badge>format v{query.data.formatVersion}</Badge>
          </>
        )}
      </PageHeader>
      <Answer to={query}>
        {(table) => (
          <>
            <TabLinks
              tabs={tabs}
              current={id}
              hrefOf={(other) => tabHref(table, other, { snapshot, filter })}
            />
            <Suspense fallback={<Loading />}>
              <Content table={table} path={path} />
            </Suspense>
          </>
        )}
      </Answer>
    </>
  );
}
