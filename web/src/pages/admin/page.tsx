import { Shield } from "lucide-react";

import { useRoute, useTitle } from "../../lib/navigation.ts";
import { href } from "../../lib/route.ts";
import { PageHeader, TabLinks } from "../../ui/layout.tsx";
import { AccountsTab, ChangesTab } from "./accounts.tsx";
import { AuditTab } from "./audit.tsx";

const tabs = [
  { id: "accounts", label: "Principals and grants", Content: AccountsTab },
  { id: "changes", label: "Changes to access", Content: ChangesTab },
  { id: "audit", label: "Audit log", Content: AuditTab },
] as const;

export function AdminPage() {
  const { params } = useRoute();
  const { id, label, Content } = tabs.find((tab) => tab.id === params.tab) ?? tabs[0];
  useTitle(label);
  return (
    <>
      <PageHeader icon={Shield} title="Access" />
      <TabLinks tabs={tabs} current={id} hrefOf={(tab) => href("admin", [], { tab })} />
      <Content />
    </>
  );
}
