import { serverUrl } from "../../api/client.ts";
import { setParams, useRoute } from "../../lib/navigation.ts";
import { snippets } from "../../lib/snippets.ts";
import { useVisit } from "../../shell/context.ts";
import { Segments } from "../../ui/fields.tsx";
import { Card } from "../../ui/layout.tsx";
import { Code } from "../../ui/values.tsx";
import type { TabProps } from "./tab.ts";

export function ConnectTab({ table: { namespace, name, location } }: TabProps) {
  const { signInRequired } = useVisit().server;
  const { params } = useRoute();
  const all = snippets({ serverUrl: serverUrl(), signInRequired, namespace, name, location });
  const snippet = all.find(({ engine }) => engine === params.engine) ?? all[0];
  if (!snippet) return null;
  const picker = (
    <Segments
      label="Engine"
      choices={all.map(({ engine }) => ({ id: engine, label: engine }))}
      value={snippet.engine}
      onChange={(engine) => setParams({ engine })}
    />
  );
  return (
    <Card title={`Read this table from ${snippet.engine}`} actions={picker}>
      <div className="inset stack">
        {snippet.blocks.map((block) => (
          <Code key={block.title} {...block} />
        ))}
        <ul className="notes muted">
          {signInRequired && (
            <li>
              Put a principal's credential in place of <code>NAME:SECRET</code>.
            </li>
          )}
          <li>
            An engine reads the files itself, so it must be able to reach <code>{location}</code>.
          </li>
          {snippet.note && <li>{snippet.note}</li>}
        </ul>
      </div>
    </Card>
  );
}
