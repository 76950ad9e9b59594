import { useEffect } from "react";
import { navigate } from "wouter/use-browser-location";
import { codeQuery, queryClient } from "@/api/queries";
import { showDialog } from "@/ui/Dialog";
import { useShortcut } from "@/ui/keys";
import { navigationOpen } from "@/ui/PageHeader";
import { showFailure } from "@/ui/toasts";
import { SCREENS } from "./screens";

const paletteQuery = codeQuery("palette", () => import("./palette/dialogs"));
const PRELOAD_AFTER_MS = 1000;

function open(name: "Palette" | "ShortcutSheet"): void {
  navigationOpen.set(false);
  queryClient.fetchQuery(paletteQuery).then((code) => {
    const Dialog = code[name];
    showDialog(<Dialog />);
  }, showFailure);
}

export const openPalette = () => open("Palette");

export function useAppShortcuts(project: string | undefined): void {
  useShortcut("g i", () => navigate("/inbox"), "Go to the Inbox");
  useShortcut("g b", () => navigate(project ? `/p/${project}` : "/"), "Go to the board");
  for (const { path, go } of SCREENS) {
    // biome-ignore lint/correctness/useHookAtTopLevel: The list never changes.
    if (go) useShortcut(go[0], () => navigate(path), `Go to ${go[1]}`);
  }
  useShortcut("g s", () => navigate("/settings"), "Go to Settings");
  useShortcut("?", () => open("ShortcutSheet"), "Show the shortcuts");
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      // In a terminal, Ctrl K is the program's.
      const inTerminal = event.ctrlKey && (event.target as Element).closest(".xterm");
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey) || inTerminal) return;
      event.preventDefault();
      // It would take the place of a dialog, and of what was typed there.
      if (!document.querySelector("[role=dialog]")) openPalette();
    };
    document.addEventListener("keydown", onKeyDown);
    const timer = setTimeout(() => queryClient.prefetchQuery(paletteQuery), PRELOAD_AFTER_MS);
    return () => {
      document.removeEventListener("keydown", onKeyDown);
      clearTimeout(timer);
    };
  }, []);
}
