import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, FlaskConical } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { answer, api } from "@/api/client";
import { usePages } from "@/api/usePages";
import { useProjects } from "@/features/projects/useProjects";
import { useMayAct, usePeople } from "@/features/team/useTeam";
import { workflowHref } from "@/features/workflows/addresses";
import {
  catalogQuery,
  RUNS_REREAD_MS,
  useSettled,
  workflowsQuery,
} from "@/features/workflows/queries";
import type { EventView } from "@/features/workflows/types";
import { Age } from "@/ui/Age";
import { Button, buttonClass } from "@/ui/Button";
import { Unread } from "@/ui/feedback";
import { CodeField, Select } from "@/ui/fields";
import { PageHeader } from "@/ui/PageHeader";
import { Picker } from "@/ui/Picker";
import { Rows, ShowMore } from "@/ui/rows";

export function ActivityPage() {
  const [query, setQuery] = useSearchParams();
  const [event = "", project = "", ticket = ""] = ["event", "project", "ticket"].map(
    (name) => query.get(name) ?? "",
  );
  const wholeKey = /\w-\d/.test(ticket) ? ticket.trim() : "";
  const filter = { event, project, ticket: useSettled(wholeKey) };
  const isFiltered = Object.values(filter).some(Boolean);
  const { read, items } = usePages(
    ["events", filter],
    (after) => answer(api.GET("/api/events", { params: { query: { ...filter, after } } })),
    // A filtered page may take a read for each name that it covers.
    isFiltered ? false : RUNS_REREAD_MS,
  );
  const change = (name: string) => (value: string) => {
    const wanted = Object.entries({ event, project, ticket, [name]: value });
    setQuery(
      wanted.filter(([, one]) => one),
      { replace: true },
    );
  };
  const names = useQuery(catalogQuery).data?.events.map(({ name }) => name) ?? [];
  const families = names.map((name) => name.replace(/\..*/, "."));
  const events = [...new Set([...families, ...names, event])].filter(Boolean).sort();
  const projects = useProjects().all.map(({ key, name }) => [key, name]);
  return (
    <>
      <PageHeader title="Activity" />
      <div className="flex-1 overflow-y-auto">
        <div className="mx-auto flex max-w-220 flex-col gap-4 px-3 py-5 md:px-4 md:py-8">
          <search className="grid grid-cols-3 gap-2 md:max-w-150">
            <Select
              label="Event"
              options={Object.fromEntries([
                ["", "All"],
                ...events.map((name) => [name, name.replace(/\.$/, ".*")]),
              ])}
              value={event}
              onChange={change("event")}
            />
            <Select
              label="Project"
              options={Object.fromEntries([["", "All"], ...projects])}
              value={project.toUpperCase()}
              onChange={change("project")}
            />
            <CodeField
              label="Ticket"
              placeholder="Any"
              maxLength={40}
              value={ticket}
              onChange={({ target }) => change("ticket")(target.value)}
            />
          </search>
          {items ? (
            <Rows empty={read.hasNextPage ? "None among the newest." : "None in the last 30 days."}>
              {items.map((one) => (
                <EventRow key={one.id} event={one} />
              ))}
            </Rows>
          ) : (
            <Unread what="the events" read={read} />
          )}
          <ShowMore read={read} />
        </div>
      </div>
    </>
  );
}

function EventRow({ event }: { event: EventView }) {
  const [isOpen, setOpen] = useState(false);
  const { nameOf } = usePeople();
  const who = event.via ?? (event.by && nameOf(event.by));
  return (
    <li>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="flex w-full items-start gap-2 rounded-xl py-2 pr-3 pl-2.5 text-left -outline-offset-2"
      >
        <ChevronRight className={clsx("mt-0.75 text-faint", isOpen && "rotate-90")} />
        <span className="flex min-w-0 flex-1 gap-x-3 max-md:flex-col md:items-baseline">
          <span className={clsx("flex-1", isOpen ? "wrap-anywhere" : "truncate")}>
            {event.ticket && <span className="mr-2 text-faint text-xs">{event.ticket}</span>}
            {event.summary}
          </span>
          <span className="flex shrink-0 items-baseline gap-3 text-faint text-xs">
            <span className="max-w-44 truncate max-md:order-last">{who}</span>
            <code className="text-2xs md:w-32">{event.event}</code>
            <span className="md:w-18 md:text-right">
              <Age at={event.at} />
            </span>
          </span>
        </span>
      </button>
      {isOpen && <Fields event={event} />}
    </li>
  );
}

function Fields({ event: { id, facts, ticket, project } }: { event: EventView }) {
  const [anchor, setAnchor] = useState<Element>();
  const workflows = useQuery({ ...workflowsQuery(project ?? ""), enabled: !!anchor }).data;
  const options = workflows?.map((workflow) => ({
    id: workflow.id,
    name: workflow.title,
    hint: workflow.starts.join(" · "),
    group: workflow.project ?? "The whole team",
    pick: () => navigate(`${workflowHref(workflow.id)}?event=${id}`),
  }));
  return (
    <div className="flex flex-col gap-2.5 px-3 pb-3 md:pl-8">
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-5 gap-y-0.5 rounded-md border bg-sunken px-2.5 py-2 font-mono text-xs">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-faint">{name}</dt>
            <dd className="wrap-anywhere">{JSON.stringify(value)}</dd>
          </div>
        ))}
      </dl>
      <div className="flex flex-wrap gap-2">
        {useMayAct() && (
          <Button small icon={FlaskConical} onClick={(click) => setAnchor(click.currentTarget)}>
            Dry-run a workflow on this
          </Button>
        )}
        {ticket && (
          <Link href={`/t/${ticket}`} className={buttonClass({ small: true })}>
            Open {ticket}
          </Link>
        )}
      </div>
      {anchor && options && (
        <Picker label="Workflow" {...{ anchor, options }} onClose={() => setAnchor(undefined)} />
      )}
    </div>
  );
}
