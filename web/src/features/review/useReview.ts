import { queryOptions, useQuery } from "@tanstack/react-query";
import { answer, api, withAttempt } from "@/api/client";
import { queryClient, reread } from "@/api/queries";
import type { Attempt, Schemas, Ticket } from "@/api/types";
import { ticketQuery } from "@/features/tickets/useTicket";

export type Review = Schemas["ReviewView"];
export type LineComment = Schemas["LineCommentView"];
export type Submission = Schemas["SubmissionView"];
export type Verdict = Submission["verdict"];

/** Enough of an attempt to name what is read about it. */
export type Subject = Pick<Attempt, "id" | "ticket">;

export const reviewKey = ({ id, ticket }: Subject) => ["ticket", ticket, "review", id];

export const reviewQuery = (attempt: Subject) =>
  queryOptions({
    queryKey: [...reviewKey(attempt), "standing"],
    queryFn: () => answer(api.GET("/api/attempts/{attempt}/review", withAttempt(attempt.id))),
  });

export const useReview = (attempt: Subject) => useQuery(reviewQuery(attempt));

/** Shows a change of the user's own at once. A read that is under way may predate it. */
export function editDrafts(attempt: Subject, edit: (drafts: LineComment[]) => LineComment[]): void {
  const { queryKey } = reviewQuery(attempt);
  queryClient.setQueryData(queryKey, (held) => held && { ...held, drafts: edit(held.drafts) });
  if (queryClient.isFetching({ queryKey }) || !queryClient.getQueryData(queryKey)) reread(queryKey);
}

/** What the user may do to the attempt. Its ticket is read at each change anyway, and says so. */
export function useActions(attempt: Subject): Ticket["actions"] {
  const ticket = useQuery(ticketQuery(attempt.ticket)).data;
  return ticket?.attempt?.id === attempt.id ? ticket.actions : [];
}
