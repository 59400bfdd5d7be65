import { SearchX } from "lucide-react";
import { useEffect, useRef } from "react";

import { useRoute } from "../lib/navigation.ts";
import { href, type Route } from "../lib/route.ts";
import { AdminPage } from "../pages/admin/page.tsx";
import { NamespacePage, SearchPage } from "../pages/browse.tsx";
import { TablePage } from "../pages/table/page.tsx";
import { ViewPage } from "../pages/view.tsx";
import { Empty } from "../ui/states.tsx";
import { Boundary } from "./boundary.tsx";
import { type Visit, VisitContext } from "./context.ts";
import { Sidebar } from "./sidebar.tsx";

function Page({ route: { page, names } }: { route: Route }) {
  const namespace = names.slice(0, -1);
  const name = namespace.length ? names.at(-1) : undefined;
  if (page === "browse") return <NamespacePage namespace={names} />;
  if (page === "search") return <SearchPage />;
  if (page === "admin") return <AdminPage />;
  if (page === "table" && name) return <TablePage namespace={namespace} name={name} />;
  if (page === "view" && name) return <ViewPage namespace={namespace} name={name} />;
  return (
    <Empty icon={SearchX} title="There is no such page">
      <p>
        The link may have been cut short. <a href={href("browse")}>Browse the catalog</a> instead.
      </p>
    </Empty>
  );
}

export function Shell(visit: Visit) {
  const route = useRoute();
  const subject = href(route.page, route.names);
  const main = useRef<HTMLElement>(null);
  const shown = useRef(subject);
  // As on following a link to another document, except that a search must not interrupt typing.
  useEffect(() => {
    if (shown.current === subject) return;
    shown.current = subject;
    scrollTo(0, 0);
    if (route.page !== "search") main.current?.focus({ preventScroll: true });
  }, [subject, route.page]);
  return (
    <VisitContext value={visit}>
      <div className="shell">
        <button className="button primary skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <Sidebar />
        <main ref={main} tabIndex={-1} className="page">
          <Boundary key={subject}>
            <Page route={route} />
          </Boundary>
        </main>
      </div>
    </VisitContext>
  );
}
