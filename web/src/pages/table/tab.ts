import type { TableOverview } from "../../api/types.ts";
import { href, type Params } from "../../lib/route.ts";

/** What every tab of a table is given. */
export interface TabProps {
  table: TableOverview;
  /** Of the table in the API. */
  path: string;
}

export function tabHref(table: TableOverview, tab: string, params: Params = {}): string {
  return href("table", [...table.namespace, table.name], { tab, ...params });
}
