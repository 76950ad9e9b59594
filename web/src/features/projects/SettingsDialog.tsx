import { useMutation } from "@tanstack/react-query";
import { Zap } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { answer, api, withKey } from "@/api/client";
import { projects } from "@/api/live/records";
import type { Project, Schemas } from "@/api/types";
import { ModelField, ModeSelect, modesOf } from "@/features/attempts/fields";
import { PersonaSelect } from "@/features/personas/PersonaSelect";
import { usePersonas } from "@/features/personas/usePersonas";
import { NO_PLAYBOOK, PlaybookSelect } from "@/features/playbooks/PlaybookSelect";
import { useRunnersOf } from "@/features/runners/useRunners";
import { useMe } from "@/features/team/useTeam";
import { automationHref } from "@/features/workflows/addresses";
import { plural } from "@/lib/format";
import { Button, buttonClass } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Command } from "@/ui/Copyable";
import { Dialog, dialogCloser } from "@/ui/Dialog";
import { Outcome } from "@/ui/feedback";
import { CodeField, Select, TextArea, TextField } from "@/ui/fields";
import { AgentSelect, PermissionsSelect, StrategySelect } from "./choices";
import { ForgeChoices } from "./ForgeChoices";
import { MergePolicy } from "./MergePolicy";
import { ProposeButton } from "./proposal";

const DONE_DAYS = [1, 7, 14, 30, 90, 0];

type Settings = Pick<Project, keyof Schemas["ProjectSettings"] & keyof Project>;

export function SettingsDialog({ project }: { project: Project }) {
  // Only what was changed is sent, which spares a setting that was changed elsewhere meanwhile.
  const [body, setBody] = useState<Partial<Settings>>({});
  const change = (setting: Partial<Settings>) => setBody({ ...body, ...setting });
  const shown = { ...project, ...body };
  const { name, base, agent, permissions, merge, persona, instructions } = shown;
  const runners = useRunnersOf(project) ?? [];
  const { user } = useMe();
  const save = useMutation({
    async mutationFn() {
      const close = dialogCloser();
      projects.put(
        await answer(api.PATCH("/api/projects/{key}", { ...withKey(project.key), body })),
      );
      close();
    },
  });
  return (
    <Dialog
      title="Project settings"
      description={`Its tickets' keys start with ${project.key}.`}
      onSubmit={save.mutate}
      actions={
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
      }
    >
      <div className="grid gap-4 md:grid-cols-2">
        <TextField
          label="Name"
          required
          value={name}
          onChange={(e) => change({ name: e.target.value })}
        />
        <CodeField
          label="Base branch"
          required
          value={base}
          onChange={(e) => change({ base: e.target.value })}
        />
        <AgentSelect
          optional
          runners={runners}
          value={agent}
          onChange={(agent) => change({ agent, mode: null, model: null })}
        />
        <PermissionsSelect
          value={permissions}
          onChange={(permissions) => change({ permissions })}
        />
        <ModeSelect
          modes={modesOf(runners, agent)}
          value={shown.mode}
          onChange={(mode) => change({ mode })}
        />
        <ModelField agent={agent} value={shown.model} onChange={(model) => change({ model })} />
        <TextField
          label="Budget for a ticket"
          placeholder="None, or $5, or 2M tokens"
          value={shown.ticket_budget ?? ""}
          onChange={(e) => change({ ticket_budget: e.target.value.trimStart() || null })}
        />
        <TextField
          label="Budget for a day"
          placeholder="None, or $50, or 20M tokens"
          value={shown.day_budget ?? ""}
          onChange={(e) => change({ day_budget: e.target.value.trimStart() || null })}
        />
      </div>
      <AgentSelect
        optional
        label="Fallback agent"
        none="None"
        otherwise="With none, an agent that meets its usage limit waits for the reset."
        runners={runners}
        value={shown.fallback_agent}
        onChange={(fallback_agent) => change({ fallback_agent })}
      />
      <PersonaSelect
        personas={usePersonas().data}
        value={persona}
        onChange={(persona) => change({ persona })}
      />
      <PlaybookSelect
        project={project.key}
        value={shown.playbook ?? NO_PLAYBOOK}
        onChange={(playbook) => change({ playbook })}
      />
      <TextArea
        label="Instructions"
        hint="Every agent of this project is told this, besides the repository's own guides."
        className="min-h-16!"
        value={instructions}
        onChange={(e) => change({ instructions: e.target.value })}
      />
      <div className="grid gap-4 md:grid-cols-2">
        <Select
          label="Closed tickets stay on the board"
          value={`${shown.done_days}`}
          options={Object.fromEntries(
            [...DONE_DAYS, project.done_days].map((days) => [
              days,
              days ? `For ${plural(days, "day")}` : "For ever",
            ]),
          )}
          onChange={(days) => change({ done_days: Number(days) })}
        />
        <Select
          label="Tickets that agents write"
          value={shown.agent_tickets}
          options={{ propose: "Wait in the Inbox", add: "Go straight to the board" }}
          onChange={(agent_tickets) => change({ agent_tickets })}
        />
        <Select
          label="The PM"
          value={shown.pm}
          options={{ asks: "Asks before it acts", acts: "Acts by itself" }}
          onChange={(pm) => change({ pm })}
        />
      </div>
      <StrategySelect value={merge} onChange={(merge) => change({ merge })} />
      {project.remote && <ForgeChoices remote={project.remote} choices={shown} onChange={change} />}
      <MergePolicy policy={shown} onChange={change} />
      <Link
        href={automationHref(project.key)}
        className={`${buttonClass()} self-start`}
        onClick={() => (Object.keys(body).length ? save.mutate() : dialogCloser()())}
      >
        <Zap /> Auto-start, the Pipeline and other automation
      </Link>
      <div className="text-xs">
        <h3 className="mb-1.5 font-medium text-muted">Checked out on</h3>
        <ul className="flex flex-col gap-1">
          {runners.map(({ id, name }) => (
            <li key={id} className="wrap-anywhere">
              {name} <code className="ml-1 text-faint">{project.checkouts[id]}</code>
            </li>
          ))}
          {runners.length === 0 && (
            <li className="text-faint">No machine. To add one, run this in the repository:</li>
          )}
        </ul>
        {runners.length === 0 && <Command text={`towline project add . --key ${project.key}`} />}
      </div>
      {runners.some(({ owner }) => owner === user.id) && <ProposeButton project={project.key} />}
      <Checkbox
        label="Keep a worktree warm"
        hint="Each machine keeps one ready at the base, with its setup done, so Start does not wait."
        checked={shown.warm_worktree}
        onChange={(warm_worktree) => change({ warm_worktree })}
      />
      <Outcome of={save} />
    </Dialog>
  );
}
