import { SquareTerminal } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Runner, Session } from "@/api/types";
import { rereadChanges } from "@/features/changes/useChanges";
import { useMe } from "@/features/team/useTeam";
import { createStore, useStore } from "@/lib/store";
import { Empty, Loading, Problem, Waiting } from "@/ui/feedback";
import { useIsTouch } from "@/ui/useMedia";
import { PhoneKeys } from "./PhoneKeys";
import { FONT, FONT_PIXELS, Screen } from "./screen";
import { useIsWatching, useViewing } from "./useViewing";

/** Output never stops in some programs, and each reading of the changes runs git. */
const CHANGES_MS = 2000;
const NOT_LAUNCHED = createStore<boolean | null>(null);

interface Props {
  session: Session;
  runner: Runner;
}

export function LiveTerminal({ session: { id, ticket, purpose }, runner }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<Screen | null>(null);
  const isTouch = useIsTouch();
  const me = useMe();
  const live = useStore(screen?.live ?? NOT_LAUNCHED);
  const viewing = useViewing(screen, {
    session: id,
    runner: runner.id,
    mayBeHere: !isTouch && me.user.id === runner.owner,
    wanted: useIsWatching() && runner.online,
  });

  useEffect(() => {
    const stopped = new AbortController();
    // xterm.js measures its cells once, so the font must be there first.
    const loaded = document.fonts.load(`${FONT_PIXELS}px ${FONT}`).catch(() => null);
    void loaded.then(() => {
      if (stopped.signal.aborted || !element.current) return;
      const made = new Screen(element.current, stopped.signal);
      made.onOutput = () => rereadChanges(ticket, CHANGES_MS);
      setScreen(made);
    });
    return () => stopped.abort();
  }, [ticket]);
  useEffect(() => {
    // Not from the tabs, which the arrow keys may be passing through, or from what is in use.
    const isPassing = document.activeElement?.closest(
      "[role=tab]:focus-visible, input, textarea, [role=menu], [role=dialog], [aria-expanded=true]",
    );
    if (live && purpose === "shell" && !isTouch && !isPassing) screen?.focus();
  }, [screen, live, purpose, isTouch]);

  return (
    <>
      <div className="relative flex min-h-0 flex-1 flex-col py-2.5 pl-4.5 max-md:pl-3">
        <button type="button" className="sr-only" onClick={() => screen?.serveScreenReader()}>
          Read this terminal aloud
        </button>
        <div
          ref={element}
          role="log"
          aria-label="Terminal"
          tabIndex={-1}
          className="min-h-0 flex-1 overflow-auto outline-none [font-variant-ligatures:none] [&_textarea]:text-lg [&_.xterm-viewport]:bg-transparent!"
        />
        {live === null && runner.online && (
          <div className="absolute inset-0 flex bg-surface">
            {viewing === "open" && <Empty icon={SquareTerminal} title="No output yet" />}
            {viewing === "connecting" && <Loading />}
          </div>
        )}
        <div className="absolute inset-x-3 top-3 z-10 empty:hidden">
          {viewing instanceof Error && <Problem text={viewing.message} />}
          {viewing === "reconnecting" && (
            <div className="animate-late">
              <Waiting text="Reconnecting. Keys are not sent meanwhile." />
            </div>
          )}
          {!(runner.online || runner.removed) && (
            <Waiting text="The terminal shows again when its runner is back." />
          )}
        </div>
      </div>
      {isTouch && screen && live && <PhoneKeys screen={screen} />}
    </>
  );
}
