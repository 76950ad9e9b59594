import { useMutation, useQuery } from "@tanstack/react-query";
import { Flag, Play } from "lucide-react";
import { useState } from "react";
import { answer, api, withKey } from "@/api/client";
import { cards } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import type { StartOptions } from "@/api/types";
import { useForgeOf } from "@/features/forges/useForges";
import { PersonaSelect } from "@/features/personas/PersonaSelect";
import { usePersonas } from "@/features/personas/usePersonas";
import { usePlaybookChoice } from "@/features/playbooks/usePlaybookChoice";
import { AgentSelect, PermissionsSelect, RunnerSelect } from "@/features/projects/choices";
import { projectOf, useProject } from "@/features/projects/useProjects";
import { showRaceDialog } from "@/features/race/RaceDialog";
import { NotYours } from "@/features/runners/NotYours";
import { SetUpSteps } from "@/features/runners/SetUpSteps";
import { useOwnRunners, useRunnersOf } from "@/features/runners/useRunners";
import { useMe } from "@/features/team/useTeam";
import { hasOpenParts, isBlocked } from "@/features/tickets/marks";
import { ticketQuery } from "@/features/tickets/useTicket";
import { Button } from "@/ui/Button";
import { Dialog, dialogCloser } from "@/ui/Dialog";
import { Outcome } from "@/ui/feedback";
import { CodeField, TextField } from "@/ui/fields";
import { ModelField, ModeSelect, modesOf } from "./fields";
import { type Taken, TakeOver } from "./TakeOver";

interface Starting {
  send: (options: StartOptions) => Promise<unknown>;
  hasBase: boolean;
  hindrance?: string;
}

function useStartOf(key: string) {
  const forge = useForgeOf(useProject(projectOf(key)));
  const [pull, setPull] = useState("");
  const fromPull = { params: { path: { key, number: Number(pull) } } };
  const playbook = usePlaybookChoice(key);
  const hindrance = useHindrance(key);
  const start = useStart(projectOf(key), {
    hasBase: !pull,
    hindrance: playbook.options.phase === "research" ? undefined : hindrance,
    send(options) {
      const body = { ...options, ...(options.conversation ? {} : playbook.options) };
      return answer(
        pull
          ? api.POST("/api/tickets/{key}/pull/{number}/start", { ...fromPull, body })
          : api.POST("/api/tickets/{key}/start", { ...withKey(key), body }),
      );
    },
  });
  const fields = (
    <>
      {playbook.fields}
      {start.fields}
      {forge && (
        <TextField
          label="Pull request"
          type="number"
          min={1}
          placeholder="A new one"
          hint="The number of an open one, to go on with that."
          value={pull}
          onChange={(event) => setPull(event.target.value)}
        />
      )}
    </>
  );
  return { ...start, fields };
}

/** Why it would not start as a matter of course. */
function useHindrance(key: string): string | undefined {
  const card = useRecord(cards, key);
  const ticket = useQuery({ ...ticketQuery(key), enabled: false }).data;
  const known = card && card.version >= (ticket?.card_version ?? 0) ? card : ticket;
  if (known && isBlocked(known)) return `It waits for ${known.waits_for.join(", ")}.`;
  return known && hasOpenParts(known) ? "Its parts are open. Start those instead." : undefined;
}

export function useStart(projectKey: string, { send, hasBase, hindrance }: Starting) {
  const project = useProject(projectKey);
  const [options, setOptions] = useState<StartOptions>({});
  const choose = (option: StartOptions) => setOptions({ ...options, ...option });
  const personas = usePersonas().data;
  const persona = personas?.find(({ id }) => id === (options.persona ?? project?.persona));
  const runners = useRunnersOf(project);
  const usable = runners?.filter((runner) => runner.usable) ?? [];
  const chosen = usable.find(({ id }) => id === options.runner);
  const candidates = chosen ? [chosen] : usable;
  const { user } = useMe();
  const [taken, setTaken] = useState<Taken | null>(null);
  const agent = options.agent ?? persona?.agent ?? project?.agent ?? null;
  // A project's mode and model are those of its own agent.
  const usual = agent === project?.agent ? project : undefined;
  const chooseAgent = (next: string | null) =>
    next !== agent && choose({ agent: next, mode: null, model: null });
  // The job is not awaited: from here on, the ticket itself shows how the start is going.
  const start = useMutation({
    async mutationFn() {
      const close = dialogCloser();
      const body = {
        ...options,
        ...(hindrance ? { force: true } : {}),
        ...(taken ? { agent: taken.agent, conversation: taken.id } : {}),
        runner: taken?.runner ?? chosen?.id,
        base: (hasBase && options.base?.trim()) || null,
      };
      await send(body);
      close();
    },
  });
  const fields = project && (
    <>
      {usable.length > 1 && (
        <RunnerSelect
          optional
          runners={usable}
          value={chosen?.id ?? null}
          onChange={(runner) => {
            setTaken(null);
            choose({ runner });
          }}
        />
      )}
      <PersonaSelect
        personas={personas}
        value={options.persona ?? project.persona}
        onChange={(persona) => choose({ persona, permissions: null })}
      />
      <AgentSelect
        runners={candidates}
        optional={!(persona?.agent ?? project.agent)}
        value={agent}
        onChange={(agent) => {
          setTaken(null);
          chooseAgent(agent);
        }}
      />
      <div className="grid grid-cols-2 gap-3">
        <ModeSelect
          modes={modesOf(candidates, agent)}
          value={options.mode ?? usual?.mode ?? null}
          onChange={(mode) => choose({ mode })}
        />
        <ModelField
          agent={agent}
          placeholder={(agent === persona?.agent && persona.model) || usual?.model}
          value={options.model ?? null}
          onChange={(model) => choose({ model })}
        />
      </div>
      {hasBase && (
        <CodeField
          label="Base"
          hint="A branch, tag or commit to start from."
          placeholder={project.base}
          value={options.base ?? ""}
          onChange={(event) => choose({ base: event.target.value })}
        />
      )}
      <PermissionsSelect
        disabled={persona?.locked_down}
        value={options.permissions ?? persona?.permissions ?? project.permissions}
        onChange={(permissions) => choose({ permissions })}
      />
      {candidates.some(({ owner }) => owner === user.id) && (
        <TakeOver
          project={project.key}
          runner={chosen?.id ?? null}
          value={taken}
          onChange={(next) => {
            setTaken(next);
            if (next) chooseAgent(next.agent);
          }}
        />
      )}
    </>
  );
  const button = (
    <Button
      type="submit"
      variant={hindrance ? "secondary" : "primary"}
      icon={Play}
      busy={start.isPending}
    >
      {hindrance ? "Start anyway" : "Start"}
    </Button>
  );
  const outcome = <Outcome of={{ error: start.error, waitingFor: hindrance }} />;
  const obstacle = runners && usable.length === 0 && (
    <NoRunner project={projectKey} theirs={runners[0]?.id} />
  );
  return { fields, outcome, button, obstacle, submit: () => start.mutate() };
}

function NoRunner({ project, theirs }: { project: string; theirs: string | undefined }) {
  return (
    <div className="flex flex-col gap-3">
      <h2 className="font-medium">To start this, you need a runner that has {project}</h2>
      <SetUpSteps runner={useOwnRunners()?.[0]} project={project} />
      {theirs && <NotYours runner={theirs} />}
    </div>
  );
}

export function StartForm({ ticketKey }: { ticketKey: string }) {
  const hindrance = useHindrance(ticketKey);
  const { fields, outcome, button, obstacle, submit } = useStartOf(ticketKey);
  if (obstacle) return obstacle;
  return (
    <form
      aria-label="Start an agent"
      className="flex flex-col gap-4 rounded-xl border bg-raised p-4 shadow-card"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      {fields}
      <div className="sticky bottom-0 -my-2 flex flex-col gap-3 bg-raised py-2">
        {outcome}
        {button}
      </div>
      {!hindrance && (
        <Button
          variant="ghost"
          icon={Flag}
          className="-mt-2"
          onClick={() => showRaceDialog(ticketKey)}
        >
          Race several agents
        </Button>
      )}
    </form>
  );
}

export function StartDialog({ ticketKey }: { ticketKey: string }) {
  const { fields, outcome, button, obstacle, submit } = useStartOf(ticketKey);
  if (obstacle) return <Dialog title={`Start ${ticketKey}`}>{obstacle}</Dialog>;
  return (
    <Dialog title={`Start ${ticketKey}`} actions={button} onSubmit={submit}>
      {fields}
      {outcome}
    </Dialog>
  );
}
