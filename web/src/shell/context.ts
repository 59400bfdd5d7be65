import { createContext, use } from "react";

import type { ServerInfo, Session } from "../api/types.ts";

export interface Visit {
  server: ServerInfo;
  session: Session;
}

export const VisitContext = createContext<Visit | null>(null);

export function useVisit(): Visit {
  const visit = use(VisitContext);
  if (!visit) throw new Error("A page was drawn outside the shell");
  return visit;
}
