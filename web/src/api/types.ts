import type { components } from "./schema.gen";

export type Schemas = components["schemas"];

export type Attempt = Schemas["AttemptView"];
export type Card = Schemas["CardView"];
export type Changes = Schemas["ChangesReading"];
export type Entry = Schemas["EntryView"];
export type InboxItem = Schemas["ItemView"];
export type Job = Schemas["JobView"];
export type Me = Schemas["Me"];
export type Project = Schemas["ProjectView"];
export type RecordUpdate = Schemas["RecordUpdate"];
export type Runner = Schemas["RunnerView"];
export type ServerFrame = Schemas["ServerFrame"];
export type Session = Schemas["SessionView"];
export type StartOptions = Omit<Schemas["TicketStart"], "playbook" | "phase">;
export type Tally = Schemas["TallyView"];
export type TextDelta = Schemas["TextDelta"];
export type Ticket = Schemas["TicketDetail"];
export type User = Schemas["UserView"];
export type Work = Schemas["Work"];

export type Action = Card["actions"][number];
export type FileChange = Changes["files"][number];
export type MergeStrategy = Project["merge"];
export type Mode = NonNullable<Project["mode"]>;
export type Permissions = Project["permissions"];
export type Priority = Card["priority"];
export type Role = User["role"];
export type Section = InboxItem["section"];
export type Stage = Card["stage"];
export type Status = Work["status"];
