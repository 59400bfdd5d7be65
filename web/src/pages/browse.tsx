import { ChevronRight, Database, Folder, FolderOpen, Search, SearchX } from "lucide-react";
import { useEffect, useSyncExternalStore } from "react";

import { joinLevels, serverUrl } from "../api/client.ts";
import { useApi } from "../api/hooks.ts";
import type { Entry, Listing, Namespace, Page, SearchResults } from "../api/types.ts";
import { plural } from "../lib/format.ts";
import { useOffset, useRoute, useTitle } from "../lib/navigation.ts";
import { entryHref } from "../lib/route.ts";
import { createStore } from "../lib/store.ts";
import { useVisit } from "../shell/context.ts";
import { Card, PageHeader, Pager } from "../ui/layout.tsx";
import { Answer, Empty } from "../ui/states.tsx";
import { Copyable, entryIcons, PropertyList } from "../ui/values.tsx";

const limit = 50;

function Entries({ page, showsNamespaces }: { page: Page<Entry>; showsNamespaces?: boolean }) {
  const [, setOffset] = useOffset("offset");
  return (
    <>
      <ul className="entries">
        {page.items.map((entry) => {
          const Icon = entryIcons[entry.kind];
          return (
            <li key={entryHref(entry)}>
              <a href={entryHref(entry)}>
                <Icon />
                <span className="clip grow">
                  {showsNamespaces && (
                    <span className="muted">{entry.namespace.map((level) => `${level}.`)}</span>
                  )}
                  <strong>{entry.name}</strong>
                </span>
                <span className="muted small">{entry.kind}</span>
                <ChevronRight className="muted" />
              </a>
            </li>
          );
        })}
      </ul>
      <Pager page={page} size={limit} of="names" onChange={setOffset} />
    </>
  );
}

function NothingHere({ isRoot }: { isRoot: boolean }) {
  const { session } = useVisit();
  if (!session.isAdministrator) {
    return (
      <Empty icon={FolderOpen} title="Nothing here that you may see">
        <p>
          An administrator can give you access with <code>bergy admin grant</code>.
        </p>
      </Empty>
    );
  }
  return (
    <Empty icon={FolderOpen} title={isRoot ? "The catalog is empty" : "This namespace is empty"}>
      <p>Create a table from any engine, with this REST catalog as its address:</p>
      <Copyable text={serverUrl()} what="the address" />
      {isRoot && (
        <p>
          Or run <code>bergy demo</code> for a warehouse to look around in.
        </p>
      )}
    </Empty>
  );
}

export function NamespacePage({ namespace }: { namespace: Namespace }) {
  const isRoot = !namespace.length;
  const title = namespace.at(-1) ?? "Catalog";
  useTitle(title);
  const [offset] = useOffset("offset");
  const listing = useApi<Listing>("/browse", { namespace: joinLevels(namespace), offset, limit });
  return (
    <>
      <PageHeader
        within={isRoot ? undefined : namespace.slice(0, -1)}
        icon={isRoot ? Database : Folder}
        title={title}
      />
      <Answer to={listing}>
        {(page) => (
          <div className="split">
            <Card title={isRoot ? "Namespaces" : "Contents"}>
              {page.total ? <Entries page={page} /> : <NothingHere isRoot={isRoot} />}
            </Card>
            {isRoot ? (
              <Card title="REST catalog" hint="Each table's Connect tab has settings for engines.">
                <div className="inset">
                  <Copyable text={serverUrl()} what="the catalog's address" />
                </div>
              </Card>
            ) : (
              <Card title="Properties">
                <PropertyList of={page.properties} />
              </Card>
            )}
          </div>
        )}
      </Answer>
    </>
  );
}

/** The text that Enter was pressed on. Its first result takes the focus, once that has come. */
export const submittedSearch = createStore<string | undefined>(undefined);

export function SearchPage() {
  useTitle("Search");
  const q = useRoute().params.q?.trim() ?? "";
  const [offset] = useOffset("offset");
  const results = useApi<SearchResults>("/search", { q, offset, limit }, { enabled: q !== "" });
  const isSubmitted = useSyncExternalStore(submittedSearch.subscribe, submittedSearch.get) === q;
  const hasCome = results.isSuccess && !results.isPlaceholderData;
  useEffect(() => {
    if (!isSubmitted || !hasCome) return;
    submittedSearch.set(undefined);
    document.querySelector<HTMLElement>(".entries a")?.focus();
  }, [isSubmitted, hasCome]);
  const show = (page: SearchResults) =>
    page.total ? (
      <Card title={plural(page.total, "result")}>
        <Entries page={page} showsNamespaces />
      </Card>
    ) : (
      <Empty icon={SearchX} title={`Nothing is named like “${q}”`}>
        <p>A name must hold every word. Try fewer or shorter ones.</p>
      </Empty>
    );
  return (
    <>
      <PageHeader icon={Search} title="Search" />
      {q ? (
        <Answer to={results}>{show}</Answer>
      ) : (
        <Empty icon={Search} title="Search the catalog">
          <p>Type part of the name of a namespace, a table or a view.</p>
        </Empty>
      )}
    </>
  );
}
