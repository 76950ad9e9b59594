import { ticketOf } from "@/lib/keys";
import { createStore, useStore } from "@/lib/store";
import { answer, api } from "../client";
import { reread, rereadingOnce } from "../queries";
import type { ServerFrame } from "../types";
import { EVERY_TICKET, transcriptOf } from "./records";
import type { Transcript } from "./transcript";
import { applyUpdate } from "./updates";

const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = 5000;
/** A gateway closes sound sockets too, so a short outage is no news. */
const OUTAGE_MS = 3000;
const KEEP_ALIVE_MS = 3 * 60_000;
const REPLY_WITHIN_MS = 10_000;
const GAP_MS = 1000;

export const connection = createStore<"connecting" | "live" | "offline">("connecting");
/** The ticket whose session the page shows. */
export const watched = createStore<string | null>(null);
/** The workflow's run that the page shows. */
export const watchedRun = createStore<string | null>(null);

/** The ticket that the server last said it watches for the page. */
const confirmed = createStore<string | null | undefined>(undefined);

/** True while the server's first word is awaited, after which the ticket is read again anyway. */
export function useIsCatchingUp(ticket: string): boolean {
  const [state, heard] = [useStore(connection), useStore(confirmed)];
  return state !== "offline" && heard !== ticketOf(ticket) && heard !== EVERY_TICKET;
}

/** Keeps the page's records live until the returned function is called. */
export function stayLive(): () => void {
  const stopped = new AbortController();
  const { signal } = stopped;
  let outage: number | undefined;
  void (async () => {
    let delay = 0;
    while (!signal.aborted) {
      let liveSince = Number.POSITIVE_INFINITY;
      await converse(signal, () => {
        liveSince = Date.now();
        clearTimeout(outage);
        outage = undefined;
        connection.set("live");
        reread();
      });
      if (signal.aborted) return;
      outage ??= window.setTimeout(() => connection.set("offline"), OUTAGE_MS);
      // A server that drops each socket at once is not called again in a tight loop.
      if (Date.now() - liveSince > SLOWEST_RETRY_MS) delay = 0;
      if (delay) await pause(delay);
      delay = Math.min(delay * 2 || FIRST_RETRY_MS, SLOWEST_RETRY_MS);
    }
  })();
  return () => {
    stopped.abort();
    clearTimeout(outage);
    connection.set("connecting");
  };
}

/** Cut short when the user comes back to the page. */
function pause(ms: number): Promise<unknown> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(ms);
    signal.addEventListener("abort", resolve);
    window.addEventListener("focus", resolve, { signal });
  });
}

/** Opens one socket, and resolves when it is lost. A revoked token is refused its ticket. */
async function converse(stopped: AbortSignal, onLive: () => void): Promise<void> {
  const address = await answer(api.POST("/api/socket-tickets")).catch(() => null);
  if (!address || stopped.aborted) return;
  const socket = new WebSocket(new URL(address.url, location.href).href.replace(/^http/, "ws"));
  const lost = new AbortController();
  const { signal } = lost;
  const giveUp = () => lost.abort();

  // A socket can die without closing, as when a laptop sleeps. An unanswered watch shows it.
  let deadline: number | undefined = window.setTimeout(giveUp, REPLY_WITHIN_MS);
  const watch = () => {
    if (socket.readyState !== WebSocket.OPEN) return;
    socket.send(JSON.stringify({ type: "watch", ticket: watched.get(), run: watchedRun.get() }));
    deadline ??= window.setTimeout(giveUp, REPLY_WITHIN_MS);
  };
  const handle = frameHandler(watch, onLive);
  const receive = ({ data }: MessageEvent<string>) => {
    const frame: ServerFrame | { type?: undefined } = JSON.parse(data);
    // The gateway's own frames, such as its errors, say nothing of the server behind it.
    if (!frame.type) return;
    clearTimeout(deadline);
    deadline = undefined;
    handle(frame);
  };

  socket.addEventListener("open", watch, { signal });
  socket.addEventListener("message", receive, { signal });
  socket.addEventListener("close", giveUp, { signal });
  stopped.addEventListener("abort", giveUp, { signal });
  window.addEventListener("focus", watch, { signal });
  const keepAlive = setInterval(watch, KEEP_ALIVE_MS);
  const subscriptions = [watched.subscribe(watch), watchedRun.subscribe(watch)];

  await new Promise((resolve) => signal.addEventListener("abort", resolve));
  clearTimeout(deadline);
  clearInterval(keepAlive);
  for (const unsubscribe of subscriptions) unsubscribe();
  socket.close();
}

/** For the frames of one socket. */
function frameHandler(watch: () => void, onLive: () => void): (frame: ServerFrame) => void {
  let subscribed: string | null | undefined;
  let timingAGap = false;

  // A watch makes the runner send the reply again from its start.
  const refillIfStuck = (transcript: Transcript) => {
    const gapAt = transcript.draftGapAt;
    if (gapAt === null || timingAGap) return;
    timingAGap = true;
    setTimeout(() => {
      timingAGap = false;
      if (transcript.draftGapAt === gapAt) watch();
      else refillIfStuck(transcript);
    }, GAP_MS);
  };

  return (frame) => {
    if (frame.type === "updates") {
      rereadingOnce(() => {
        for (const update of frame.updates) applyUpdate(update, watched.get());
      });
    } else if (frame.type === "delta") {
      transcriptOf(frame.session).addDelta(frame);
      refillIfStuck(transcriptOf(frame.session));
    } else {
      if (subscribed === undefined) onLive();
      else if (subscribed !== frame.ticket) reread(["ticket", frame.ticket]);
      subscribed = frame.ticket;
      confirmed.set(subscribed);
      if (frame.run) reread(["workflow run", frame.run]);
      // Two watches may have overtaken each other on their way.
      if (subscribed !== watched.get() || frame.run !== watchedRun.get()) watch();
    }
  };
}
