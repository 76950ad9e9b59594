import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "@/api/client";
import { FORGE_KINDS } from "@/api/forges.gen";
import type { Schemas } from "@/api/types";
import { sleep } from "@/lib/sleep";
import { Button } from "@/ui/Button";
import { Copyable } from "@/ui/Copyable";
import { Dialog, dialogCloser, dialogWatcher } from "@/ui/Dialog";
import { Outcome, Waiting } from "@/ui/feedback";
import { CodeField, Select } from "@/ui/fields";
import { Segments } from "@/ui/Segments";
import { showToast } from "@/ui/toasts";
import { type Forge, rereadForges } from "./useForges";

const FORGE_NAMES = Object.fromEntries(
  Object.entries(FORGE_KINDS).map(([kind, { name }]) => [kind, name]),
) as Record<Forge["kind"], string>;

/** With `again`, it replaces that forge's token. */
export function SignInDialog({ again }: { again?: Forge }) {
  const [kind, setKind] = useState(again?.kind ?? "github");
  const [address, setAddress] = useState(again?.url ?? "");
  const [chosenWay, setWay] = useState<"token" | "code">("token");
  const [token, setToken] = useState("");
  const [clientId, setClientId] = useState("");
  const [offer, setOffer] = useState<Schemas["DeviceState"]>();
  const { hosts, hasDeviceFlow, token: tokenHint } = FORGE_KINDS[kind];
  const way = hasDeviceFlow ? chosenWay : "token";
  const where = { url: address.trim() || hosts[0], kind };

  async function byCode(): Promise<Forge | undefined> {
    const isOpen = dialogWatcher();
    const body = { ...where, client_id: clientId };
    let state = await answer(api.POST("/api/forges/device-codes", { body }));
    setOffer(state);
    while (!state.forge) {
      await sleep(state.interval * 1000);
      if (!isOpen()) return;
      const params = { path: { code: state.id } };
      state = await answer(api.POST("/api/forges/device-codes/{code}", { params }));
    }
    return state.forge;
  }

  const signIn = useMutation({
    async mutationFn() {
      const close = dialogCloser();
      const forge = await (way === "code"
        ? byCode()
        : answer(api.POST("/api/forges", { body: { ...where, token } })));
      if (!forge) return;
      await rereadForges();
      close();
      showToast({ tone: "done", text: `Signed in to ${forge.host} as ${forge.login}` });
    },
    onError: () => setOffer(undefined),
  });

  return (
    <Dialog
      title={again ? `Sign in to ${again.host} again` : "Sign in to a forge"}
      description="The whole team's pull requests are opened and merged as this account. Its token is stored encrypted."
      onSubmit={signIn.mutate}
      actions={
        <Button type="submit" variant="primary" busy={signIn.isPending}>
          {way === "code" ? "Get a code" : "Sign in"}
        </Button>
      }
    >
      {!again && (
        <div className="grid gap-4 md:grid-cols-2">
          <Select label="Forge" options={FORGE_NAMES} value={kind} onChange={setKind} />
          <CodeField
            label="Address"
            inputMode="url"
            placeholder={hosts[0]}
            value={address}
            onChange={(event) => setAddress(event.target.value)}
          />
        </div>
      )}
      {hasDeviceFlow && (
        <div className="self-start">
          <Segments
            label="Way to sign in"
            options={{ token: "With a token", code: "With a code" }}
            value={way}
            onChange={setWay}
          />
        </div>
      )}
      {way === "token" ? (
        <CodeField
          label="Token"
          type="password"
          required
          hint={tokenHint}
          value={token}
          onChange={(event) => setToken(event.target.value)}
        />
      ) : (
        <CodeField
          label="Client ID"
          required
          hint="Of an OAuth application on that forge, with the device flow turned on."
          value={clientId}
          onChange={(event) => setClientId(event.target.value)}
        />
      )}
      {offer && (
        <>
          <Copyable what="the code" text={offer.user_code} />
          <a href={offer.verification_url} target="_blank" rel="noreferrer" className="underline">
            {offer.verification_url}
          </a>
          <Waiting text="Enter the code on that page." />
        </>
      )}
      <Outcome of={signIn} />
    </Dialog>
  );
}
