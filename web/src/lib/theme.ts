import { useSyncExternalStore } from "react";

import { oneOf } from "./route.ts";
import { createStore, recall, remember } from "./store.ts";

const themes = ["system", "light", "dark"] as const;
export type Theme = (typeof themes)[number];

const key = "bergy.theme";
const store = createStore(oneOf(recall("localStorage", key) ?? undefined, themes) ?? "system");
document.documentElement.dataset.theme = store.get();

export function setTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  remember("localStorage", key, theme);
  store.set(theme);
}

export function useTheme(): Theme {
  return useSyncExternalStore(store.subscribe, store.get);
}
