import { Database, LogOut, Monitor, Moon, Search, Shield, Sun, UserRound } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Input, SearchField } from "react-aria-components";

import { credentials } from "../api/credentials.ts";
import { navigate, useRoute } from "../lib/navigation.ts";
import { href } from "../lib/route.ts";
import { setTheme, useTheme } from "../lib/theme.ts";
import { submittedSearch } from "../pages/browse.tsx";
import { IconButton } from "../ui/button.tsx";
import { Segments } from "../ui/fields.tsx";
import { Brand } from "./brand.tsx";
import { CatalogTree } from "./catalog-tree.tsx";
import { useVisit } from "./context.ts";

function SearchBox() {
  const { page, params } = useRoute();
  const searched = page === "search" ? (params.q ?? "") : "";
  const [draft, setDraft] = useState({ of: searched, text: searched });
  if (draft.of !== searched) setDraft({ of: searched, text: searched });
  const input = useRef<HTMLInputElement>(null);

  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent) => {
      const isBusy = event.target instanceof Element && event.target.closest("input, .overlay");
      if (event.key !== "/" || isBusy || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener("keydown", focusOnSlash, true);
    return () => removeEventListener("keydown", focusOnSlash, true);
  }, []);

  const search = (q: string) => {
    setDraft({ of: q, text: q });
    submittedSearch.set(undefined);
    navigate(href("search", [], { q }), page === "search" ? "replace" : "push");
  };
  return (
    <SearchField
      className="query-field"
      aria-label="Search the catalog"
      value={draft.text}
      onChange={search}
      onSubmit={(q) => submittedSearch.set(q.trim())}
    >
      <Search />
      <Input ref={input} placeholder="Search" spellCheck={false} autoComplete="off" />
      <kbd>/</kbd>
    </SearchField>
  );
}

function Footer() {
  const { server, session } = useVisit();
  return (
    <footer className="stack tight">
      {session.principal !== null && (
        <div className="row">
          <UserRound className="muted" />
          <span className="clip grow">{session.principal}</span>
          <IconButton icon={LogOut} label="Sign out" onPress={credentials.forget} />
        </div>
      )}
      <div className="row">
        <span className="muted small grow">Version {server.version}</span>
        <Segments
          label="Theme"
          value={useTheme()}
          onChange={setTheme}
          choices={[
            { id: "system", label: "As the system", icon: Monitor },
            { id: "light", label: "Light", icon: Sun },
            { id: "dark", label: "Dark", icon: Moon },
          ]}
        />
      </div>
    </footer>
  );
}

export function Sidebar() {
  const { page, names } = useRoute();
  const { session } = useVisit();
  const isAtRoot = page === "browse" && !names.length;
  return (
    <aside className="sidebar">
      <Brand />
      <SearchBox />
      <nav aria-label="Catalog">
        <a className="nav-link" href={href("browse")} aria-current={isAtRoot && "page"}>
          <Database /> Catalog
        </a>
        <CatalogTree namespace={[]} />
      </nav>
      {session.isAdministrator && (
        <a className="nav-link" href={href("admin")} aria-current={page === "admin" && "page"}>
          <Shield /> Access
        </a>
      )}
      <Footer />
    </aside>
  );
}
