import { ChevronRight } from "lucide-react";
import { useState } from "react";

import { joinLevels } from "../api/client.ts";
import { useApi } from "../api/hooks.ts";
import type { Entry, Listing, Namespace } from "../api/types.ts";
import { count } from "../lib/format.ts";
import { useRoute } from "../lib/navigation.ts";
import { entryHref, href, namespaceHref } from "../lib/route.ts";
import { entryIcons } from "../ui/values.tsx";

/** The rest are on the namespace's page. */
const limit = 50;

function EntryLink({ entry }: { entry: Entry }) {
  const { page, names } = useRoute();
  const target = entryHref(entry);
  const Icon = entryIcons[entry.kind];
  return (
    <a className="nav-link" href={target} aria-current={target === href(page, names) && "page"}>
      <Icon />
      <span className="clip" title={entry.name}>
        {entry.name}
      </span>
    </a>
  );
}

function Folder({ entry, isAlone }: { entry: Entry; isAlone: boolean }) {
  const levels = [...entry.namespace, entry.name];
  const { names } = useRoute();
  const holdsPage = levels.every((level, depth) => names[depth] === level);
  // It opens when the page moves into it, and closes only when asked to.
  const [state, setState] = useState({ holdsPage, isOpen: holdsPage || isAlone });
  if (state.holdsPage !== holdsPage) setState({ holdsPage, isOpen: state.isOpen || holdsPage });
  return (
    <>
      <button
        className="disclosure"
        aria-label={`Contents of ${entry.name}`}
        aria-expanded={state.isOpen}
        onClick={() => setState({ holdsPage, isOpen: !state.isOpen })}
      >
        <ChevronRight />
      </button>
      <EntryLink entry={entry} />
      {state.isOpen && <CatalogTree namespace={levels} />}
    </>
  );
}

export function CatalogTree({ namespace }: { namespace: Namespace }) {
  const { data, isError } = useApi<Listing>("/browse", { namespace: joinLevels(namespace), limit });
  if (!data) return isError && <p className="tree-note">Could not be listed</p>;
  if (!data.total) return namespace.length > 0 && <p className="tree-note">Empty</p>;
  return (
    <ul className="tree">
      {data.items.map((entry) => (
        <li key={entryHref(entry)}>
          {entry.kind === "namespace" ? (
            <Folder entry={entry} isAlone={data.total === 1} />
          ) : (
            <EntryLink entry={entry} />
          )}
        </li>
      ))}
      {data.total > limit && (
        <li>
          <a className="nav-link muted" href={namespaceHref(namespace)}>
            {count(data.total - limit)} more…
          </a>
        </li>
      )}
    </ul>
  );
}
