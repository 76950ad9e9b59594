import { queryOptions, useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { users } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import { queryClient, reread } from "@/api/queries";
import type { Me, Role, Schemas } from "@/api/types";
import { useStore } from "@/lib/store";
import { stored } from "@/lib/stored";

export const ROLES: Record<Role, { name: string; phrase: string; may: string }> = {
  viewer: { name: "Viewer", phrase: "a viewer", may: "read the board, transcripts and changes" },
  member: { name: "Member", phrase: "a member", may: "write tickets, run agents and merge" },
  owner: {
    name: "Owner",
    phrase: "an owner",
    may: "do all that a member can, and manage the team",
  },
};

export const lastTeam = stored("last-team");

export const meQuery = queryOptions({
  queryKey: ["me"],
  async queryFn(): Promise<Me> {
    const me = await answer(api.GET("/api/me"));
    const before = queryClient.getQueryData<Me>(["me"]);
    // All that the page holds was read for someone else.
    if (before && before.user.id !== me.user.id) location.reload();
    users.put(me.user);
    lastTeam.set(me.team);
    return me;
  },
  gcTime: Number.POSITIVE_INFINITY,
});

/** The app is drawn only once this has been read. */
const whoAmI = () => queryClient.getQueryData(meQuery.queryKey) as Me;

export function useMe(): Me {
  const me = useQuery(meQuery).data as Me;
  return { ...me, user: useRecord(users, me.user.id) ?? me.user };
}

export const useMayAct = () => useMe().user.role !== "viewer";

/** Unsent text. Whoever uses this browser next does not see it. */
export const draftOf = (name: string) => stored(draftName(name));
export const draftName = (name: string) => `draft.${whoAmI().user.id}.${name}`;

export async function editUser(user: string, body: Schemas["UserEdit"]): Promise<void> {
  users.put(await answer(api.PATCH("/api/users/{user}", { params: { path: { user } }, body })));
  if (body.role && user === whoAmI().user.id) reread();
}

/** Everyone, past members included. */
export function usePeople() {
  const read = useQuery({
    queryKey: ["users"],
    async queryFn() {
      const merge = users.beginRead();
      merge(await answer(api.GET("/api/users")));
      return true;
    },
  });
  const all = useStore(users);
  const nameOf = (id: string) => all.find((user) => user.id === id)?.name ?? "a teammate";
  return { read, all, nameOf };
}
