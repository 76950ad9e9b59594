import {
  Ellipsis,
  LogOut,
  MonitorSmartphone,
  UserMinus,
  UserPlus,
  UserRoundCog,
} from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { answer, api, token } from "@/api/client";
import { users } from "@/api/live/records";
import type { Role, User } from "@/api/types";
import { byName } from "@/lib/format";
import { Avatar } from "@/ui/Avatar";
import { Button, IconButton } from "@/ui/Button";
import { confirmFirst } from "@/ui/confirm";
import { showDialog } from "@/ui/Dialog";
import { Unread } from "@/ui/feedback";
import { Menu, MenuGroup, MenuItem } from "@/ui/Menu";
import { Row, Rows, Section } from "@/ui/rows";
import { showFailure } from "@/ui/toasts";
import { InviteDialog, inviteAgain } from "./Invitations";
import { editUser, ROLES, useMe, usePeople } from "./useTeam";

export function People() {
  const me = useMe().user;
  const { read, all } = usePeople();
  const isOwner = me.role === "owner";
  const people = all.filter(({ removed }) => !removed).sort((a, b) => byName(a.name, b.name));
  // A team always keeps an owner.
  const mayStepDown = !isOwner || people.some(({ id, role }) => role === "owner" && id !== me.id);
  return (
    <Section
      title="People"
      about={
        isOwner
          ? "Nobody joins without an invitation."
          : "An owner can invite people and change roles."
      }
      actions={
        isOwner && (
          <Button variant="primary" icon={UserPlus} onClick={() => showDialog(<InviteDialog />)}>
            Invite
          </Button>
        )
      }
    >
      {read.data ? (
        <Rows>
          {people.map((user) => (
            <Row
              key={user.id}
              mark={<Avatar name={user.name} />}
              title={user.name}
              badge={user.id === me.id ? "You" : user.awaited && "Not signed in since the import"}
              detail={ROLES[user.role].name}
            >
              {(user.id === me.id ? mayStepDown : isOwner) && <PersonMenu user={user} me={me} />}
            </Row>
          ))}
        </Rows>
      ) : (
        <Unread what="the team" read={read} />
      )}
    </Section>
  );
}

function PersonMenu({ user, me }: { user: User; me: User }) {
  const isMe = user.id === me.id;
  const otherRoles = (Object.keys(ROLES) as Role[]).filter((role) => role !== user.role);
  const takeOut = () =>
    answer(api.DELETE("/api/users/{user}", { params: { path: { user: user.id } } }));
  const give = (role: Role) => {
    const run = () => editUser(user.id, { role });
    if (!isMe) return run().catch(showFailure);
    const description = "Only another owner can make you an owner again.";
    confirmFirst({ title: `Become ${ROLES[role].phrase}?`, description, verb: "Step down", run });
  };
  const leave = () =>
    confirmFirst({
      title: "Leave the team?",
      description:
        "Your devices, tokens and runners stop working. Coming back takes a new invitation.",
      verb: "Leave",
      run: () => takeOut().then(() => token.set("")),
    });
  const remove = () =>
    confirmFirst({
      title: `Remove ${user.name} from the team?`,
      description: "Their devices, tokens and runners stop working at once. Their tickets stay.",
      verb: "Remove",
      run: async () => users.put(await takeOut()),
    });
  return (
    <Menu trigger={<IconButton label={`Actions for ${user.name}`} icon={Ellipsis} />}>
      {me.role === "owner" && (
        <MenuGroup>
          {otherRoles.map((role) => (
            <MenuItem key={role} icon={<UserRoundCog />} onSelect={() => give(role)}>
              Make {ROLES[role].phrase}
            </MenuItem>
          ))}
        </MenuGroup>
      )}
      <MenuGroup>
        {user.awaited && (
          <MenuItem icon={<UserPlus />} onSelect={() => inviteAgain(user).catch(showFailure)}>
            Invite again
          </MenuItem>
        )}
        {!isMe && (
          <MenuItem
            icon={<MonitorSmartphone />}
            onSelect={() => navigate(`/settings/team?devices=${user.id}`)}
          >
            Show devices
          </MenuItem>
        )}
        <MenuItem danger icon={isMe ? <LogOut /> : <UserMinus />} onSelect={isMe ? leave : remove}>
          {isMe ? "Leave the team" : "Remove from the team"}
        </MenuItem>
      </MenuGroup>
    </Menu>
  );
}
