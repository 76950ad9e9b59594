import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { useSearch } from "wouter/use-browser-location";
import { token } from "@/api/client";
import { queryClient, reread } from "@/api/queries";
import { finishSigningIn } from "@/features/access/signIn";
import { meQuery } from "@/features/team/useTeam";
import { sleep } from "@/lib/sleep";
import { Loading } from "@/ui/feedback";
import { App } from "./App";
import { installWorker } from "./installation";
import { prefetch } from "./routes";
import { followTheme } from "./theme";
import "./styles.css";

const QUICK_MS = 200;

/** wouter decodes the query before `URLSearchParams` does, which would turn `%2525` into `%`. */
const useEscapedSearch = () => useSearch().replaceAll("%", "%25");

const root = createRoot(document.getElementById("root") as HTMLElement);

// Not at the module's top level: a page's code imports this module, and would wait for it in turn.
async function start(): Promise<void> {
  if (location.pathname.startsWith("/sign-in")) {
    root.render(
      <div className="flex h-dvh">
        <Loading />
      </div>,
    );
    await finishSigningIn();
  }
  // Another token may be another person's.
  token.subscribe(() => token.get() && reread(meQuery.queryKey));
  // With quick answers, the first thing drawn is the page itself.
  await Promise.race([prefetch(location.pathname), sleep(QUICK_MS)]);
  root.render(
    <QueryClientProvider client={queryClient}>
      <Router searchHook={useEscapedSearch}>
        <App />
      </Router>
    </QueryClientProvider>,
  );
}

followTheme();
installWorker();
void start();
