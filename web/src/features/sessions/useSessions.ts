import { useQuery } from "@tanstack/react-query";
import { answer, api, withKey } from "@/api/client";
import { cards } from "@/api/live/records";
import type { Card } from "@/api/types";
import { byName } from "@/lib/format";
import { useStore } from "@/lib/store";

/** The project's sessions with no ticket that have not ended, newest first. */
export function useSessions(project: string): Card[] {
  const isOpen = (card: Card) =>
    card.project === project && card.shelf === "session" && card.stage === "in_progress";
  useQuery({
    queryKey: ["board", project, "sessions"],
    async queryFn() {
      const merge = cards.beginRead();
      const page = await answer(api.GET("/api/projects/{key}/sessions", withKey(project)));
      merge(page.items, isOpen);
      return true;
    },
  });
  return useStore(cards)
    .filter(isOpen)
    .toSorted((a, b) => byName(b.key, a.key));
}
