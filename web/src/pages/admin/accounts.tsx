import { History, LockOpen } from "lucide-react";

import { useApi } from "../../api/hooks.ts";
import type { AccountHistory, Accounts, Grant } from "../../api/types.ts";
import { useOffset } from "../../lib/navigation.ts";
import { Grid } from "../../ui/grid.tsx";
import { Card, Pager } from "../../ui/layout.tsx";
import { Answer, Empty } from "../../ui/states.tsx";
import { Badge, Code, type Tone, When } from "../../ui/values.tsx";

const limit = 50;

const tones: Record<Grant["privilege"], Tone> = {
  read: "neutral",
  write: "accent",
  manage: "warning",
};

const firstAdministrator = `bergy admin add-principal NAME
bergy admin add-role admins
bergy admin assign admins NAME
bergy admin grant admins manage catalog`;

function Names({ names }: { names: string[] }) {
  return names.length ? names.join(", ") : <span className="muted">None</span>;
}

function Grants({ grants }: { grants: Grant[] }) {
  if (!grants.length) return <span className="muted">None</span>;
  return (
    <ul className="stack tight">
      {grants.map(({ privilege, kind, name }, index) => (
        <li key={index} className="row">
          <Badge tone={tones[privilege]}>{privilege}</Badge>
          <span>
            <span className="muted">{kind}</span> {name}
          </span>
        </li>
      ))}
    </ul>
  );
}

function Principals({ principals }: Accounts) {
  return (
    <Card title="Principals" hint="Use bergy admin to change principals, roles and grants.">
      {principals.length ? (
        <Grid
          label="Principals"
          rows={principals}
          columns={[
            { title: "Name", cell: ({ name }) => <strong>{name}</strong> },
            {
              title: "Signs in with",
              cell: ({ oidcSubject }) => (oidcSubject ? `OIDC, as ${oidcSubject}` : "A secret"),
            },
            { title: "Roles", cell: ({ roles }) => <Names names={roles} /> },
          ]}
        />
      ) : (
        <Empty icon={LockOpen} title="This server is open">
          <p>Whoever reaches it may do anything. With a first principal, everyone must sign in.</p>
          <Code title="Shell" code={firstAdministrator} />
        </Empty>
      )}
    </Card>
  );
}

function Roles({ roles }: Accounts) {
  return (
    <Card title="Roles" hint="A grant reaches everything in its object.">
      <Grid
        label="Roles"
        rows={roles}
        columns={[
          { title: "Name", cell: ({ name }) => <strong>{name}</strong> },
          { title: "Grants", cell: ({ grants }) => <Grants grants={grants} /> },
          { title: "Held by", cell: ({ principals }) => <Names names={principals} /> },
        ]}
      />
    </Card>
  );
}

export function AccountsTab() {
  return (
    <Answer to={useApi<Accounts>("/admin/accounts")}>
      {(accounts) => (
        <div className="stack">
          <Principals {...accounts} />
          {accounts.roles.length > 0 && <Roles {...accounts} />}
        </div>
      )}
    </Answer>
  );
}

export function ChangesTab() {
  const [offset, setOffset] = useOffset("offset");
  const show = (page: AccountHistory) =>
    page.total ? (
      <Card title="Changes to principals, roles and grants">
        <Grid
          label="Changes"
          rows={page.items}
          columns={[
            {
              title: "Time (UTC)",
              kind: "tight",
              cell: ({ time }) => <When time={time} exactly />,
            },
            { title: "System user", kind: "tight", cell: ({ author }) => author },
            { title: "Change", cell: ({ change }) => change },
          ]}
        />
        <Pager page={page} size={limit} of="changes" onChange={setOffset} />
      </Card>
    ) : (
      <Empty icon={History} title="Access has never been changed">
        <p>
          Each change by <code>bergy admin</code> is listed here.
        </p>
      </Empty>
    );
  return <Answer to={useApi<AccountHistory>("/admin/history", { offset, limit })}>{show}</Answer>;
}
