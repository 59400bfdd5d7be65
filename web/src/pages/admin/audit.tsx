import { ScrollText, Search } from "lucide-react";

import { useApi } from "../../api/hooks.ts";
import type { AuditEvent, AuditPage } from "../../api/types.ts";
import { unknown } from "../../lib/format.ts";
import { setParams, useRoute } from "../../lib/navigation.ts";
import { oneOf } from "../../lib/route.ts";
import { Button } from "../../ui/button.tsx";
import { QueryField, Segments } from "../../ui/fields.tsx";
import { Grid } from "../../ui/grid.tsx";
import { Card } from "../../ui/layout.tsx";
import { Answer, Empty } from "../../ui/states.tsx";
import { Badge, When } from "../../ui/values.tsx";

function Who({ principal, peer }: AuditEvent) {
  return (
    <>
      {principal ?? unknown}
      <div className="muted small">{peer}</div>
    </>
  );
}

function What({ operation, needs, path, note, error }: AuditEvent) {
  return (
    <>
      <strong>{operation}</strong> <span className="muted">{needs}</span>
      <div className="muted small mono">{path}</div>
      {note && <div className="small">{note}</div>}
      {error && <div className="small minus">{error}</div>}
    </>
  );
}

function Events({ page: { isEnabled, items, next } }: { page: AuditPage }) {
  const { before } = useRoute().params;
  if (!isEnabled) {
    return (
      <Empty icon={ScrollText} title="This server keeps no audit log">
        <p>
          Start it with <code>bergy serve --audit-log FILE</code> to record every request.
        </p>
      </Empty>
    );
  }
  const pages = (before ?? next) && (
    <span className="row">
      <Button isDisabled={!before} onPress={() => setParams({ before: undefined }, "push")}>
        Newest
      </Button>
      <Button isDisabled={!next} onPress={() => setParams({ before: next ?? undefined }, "push")}>
        Older
      </Button>
    </span>
  );
  return (
    <Card title="Requests" actions={pages}>
      {items.length ? (
        <Grid
          label="Audit log"
          rows={items}
          columns={[
            {
              title: "Time (UTC)",
              kind: "tight",
              cell: ({ time }) => <When time={time} exactly />,
            },
            { title: "Principal", kind: "tight", cell: (event) => <Who {...event} /> },
            { title: "Request", cell: (event) => <What {...event} /> },
            {
              title: "Status",
              kind: "tight",
              cell: ({ status }) => <Badge tone={status < 400 ? "neutral" : "bad"}>{status}</Badge>,
            },
          ]}
        />
      ) : (
        <Empty icon={ScrollText} title="No request matches">
          <p>{next ? "Older ones have not been searched yet." : "Try other words, or none."}</p>
        </Empty>
      )}
    </Card>
  );
}

export function AuditTab() {
  const { params } = useRoute();
  const { q = "", before } = params;
  const only = oneOf(params.only, ["changes", "refused"]);
  const query = useApi<AuditPage>("/admin/audit", { q, only, before, limit: 50 });
  return (
    <div className="stack">
      {query.data?.isEnabled !== false && (
        <div className="row wrap">
          <div className="grow">
            <QueryField
              label="Search the audit log"
              icon={Search}
              placeholder="A principal, a table or an operation"
              value={q}
              onApply={(text) => setParams({ q: text, before: undefined })}
            />
          </div>
          <Segments
            label="Requests to show"
            value={only ?? "all"}
            onChange={(id) => setParams({ only: id === "all" ? undefined : id, before: undefined })}
            choices={[
              { id: "all", label: "All" },
              { id: "changes", label: "Changes" },
              { id: "refused", label: "Refused" },
            ]}
          />
        </div>
      )}
      <Answer to={query}>{(page) => <Events page={page} />}</Answer>
    </div>
  );
}
