import { queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { answer, api, withKey } from "@/api/client";
import { sessions } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import { watched } from "@/api/live/socket";
import { queryClient } from "@/api/queries";
import type { Schemas, Ticket } from "@/api/types";
import { ticketOf } from "@/lib/keys";
import { useStore } from "@/lib/store";
import { pending } from "./changes";
import { foresee } from "./foresight";

export const ticketQuery = (key: string) =>
  queryOptions({
    queryKey: ["ticket", key, "detail"],
    async queryFn() {
      const ticket = await answer(api.GET("/api/tickets/{key}", withKey(key)));
      for (const session of [ticket.session, ...ticket.sides]) if (session) sessions.put(session);
      return ticket;
    },
  });

/** Has the server push what happens under a ticket, or under `EVERY_TICKET`. */
export function useWatch(key: string): void {
  useEffect(() => {
    watched.set(ticketOf(key));
    return () => watched.set(null);
  }, [key]);
}

/** Reads the ticket, and keeps it and its session live. */
export function useTicket(key: string) {
  useWatch(key);
  const read = useQuery(ticketQuery(key));
  const session = useRecord(sessions, read.data?.session?.id);
  const changes = useStore(pending);
  const ticket = useMemo(() => read.data && foresee(read.data, changes), [read.data, changes]);
  return { read, ticket, session };
}

export async function editTicket(key: string, body: Schemas["TicketEdit"]): Promise<void> {
  const edited = await answer(api.PATCH("/api/tickets/{key}", { ...withKey(key), body }));
  queryClient.setQueryData<Ticket>(ticketQuery(key).queryKey, (held) =>
    held && held.card_version > edited.card_version ? held : edited,
  );
}
