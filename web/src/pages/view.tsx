import { Eye } from "lucide-react";

import { pathOf } from "../api/client.ts";
import { useApi } from "../api/hooks.ts";
import type { Namespace, ViewOverview, ViewVersion } from "../api/types.ts";
import { timestamp } from "../lib/format.ts";
import { setParams, useRoute, useTitle } from "../lib/navigation.ts";
import { Select } from "../ui/fields.tsx";
import { Card, PageHeader } from "../ui/layout.tsx";
import { Answer } from "../ui/states.tsx";
import { Badge, Code, Copyable, Facts, PropertyList, When } from "../ui/values.tsx";
import { Columns } from "./columns.tsx";

function Definition({ versions }: { versions: ViewVersion[] }) {
  const { params } = useRoute();
  const version =
    versions.find(({ id }) => String(id) === params.version) ??
    versions.find(({ isCurrent }) => isCurrent);
  if (!version) return null;
  const choices = versions.map(({ id, isCurrent, time }) => ({
    id: String(id),
    label: isCurrent ? `${id} (current)` : String(id),
    detail: timestamp(time),
  }));
  const picker = (
    <Select
      label="Version"
      choices={choices}
      value={String(version.id)}
      onChange={(id) => setParams({ version: id })}
    />
  );
  return (
    <Card title="Definition" actions={picker}>
      <div className="inset stack">
        {version.representations.map(({ dialect, sql }, index) => (
          <Code key={index} title={`SQL for ${dialect}`} code={sql} />
        ))}
      </div>
      <Facts
        of={[
          ["Written", <When time={version.time} />],
          ["Default namespace", version.defaultNamespace.join(".") || "None"],
        ]}
      />
    </Card>
  );
}

export function ViewPage({ namespace, name }: { namespace: Namespace; name: string }) {
  useTitle(name);
  const query = useApi<ViewOverview>(pathOf("view", namespace, name));
  return (
    <>
      <PageHeader within={namespace} icon={Eye} title={name}>
        <Badge>view</Badge>
      </PageHeader>
      <Answer to={query}>
        {(view) => (
          <div className="split">
            <div className="stack">
              <Definition versions={view.versions} />
              <Columns columns={view.columns} />
            </div>
            <div className="stack">
              <Card title="Details">
                <Facts
                  of={[
                    ["Location", <Copyable text={view.location} what="the location" />],
                    ["UUID", <code>{view.uuid}</code>],
                  ]}
                />
              </Card>
              <Card title="Properties">
                <PropertyList of={view.properties} />
              </Card>
            </div>
          </div>
        )}
      </Answer>
    </>
  );
}
