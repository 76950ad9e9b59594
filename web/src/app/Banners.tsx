import { useQuery } from "@tanstack/react-query";
import { CloudOff, Sparkles } from "lucide-react";
import { connection } from "@/api/live/socket";
import { useMe } from "@/features/team/useTeam";
import { useStore } from "@/lib/store";
import { Button } from "@/ui/Button";
import { Sentence } from "@/ui/Sentence";

const BANNER = "flex min-h-8 shrink-0 items-center justify-center gap-2 border-b px-3 py-1 text-xs";

const ownBuild = document.querySelector<HTMLMetaElement>("meta[name=build]")?.content;

export function Banners() {
  const state = useStore(connection);
  const { notice, is_importing } = useMe();
  // Like every read, this is repeated on reconnect and on focus.
  const served = useQuery({
    queryKey: ["build"],
    queryFn: async (): Promise<{ build: string }> =>
      (await fetch("/build.json", { cache: "no-store" })).json(),
    enabled: state === "live",
  }).data?.build;

  // No socket opens during an import.
  if (state === "offline" && !is_importing) {
    return (
      <div role="status" className={`${BANNER} animate-late bg-amber-wash text-amber`}>
        <CloudOff /> Reconnecting to Towline. What you see may be out of date.
      </div>
    );
  }
  if (notice)
    return (
      <div role="note" className={`${BANNER} bg-sunken text-muted`}>
        <Sentence text={notice} />
      </div>
    );
  if (!served || served === ownBuild) return null;
  return (
    <div role="status" className={`${BANNER} bg-sunken text-muted`}>
      <Sparkles className="text-accent-ink" /> A new version of Towline is ready.
      <Button small className="text-ink" onClick={() => location.reload()}>
        Reload
      </Button>
    </div>
  );
}
