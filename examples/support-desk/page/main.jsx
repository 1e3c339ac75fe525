import { createRoot } from "react-dom/client";
import useSWR, { SWRConfig } from "swr";
import { api } from "./client.js";
import { Customer } from "./customer.jsx";
import { Supervisor } from "./supervisor.jsx";

const polling = {
  fetcher: (path) => api(path),
  refreshInterval: 1000,
  dedupingInterval: 0,
  onErrorRetry: (_error, _key, _config, retry) => setTimeout(retry, 2000),
};

function App() {
  const { data: user, error } = useSWR("me", { refreshInterval: 0 });
  if (user) return user.role === "supervisor" ? <Supervisor /> : <Customer />;
  return error && <p role="alert">Open one of the links that the server printed.</p>;
}

addEventListener("hashchange", () => location.reload());
createRoot(document.getElementById("root")).render(
  <SWRConfig value={polling}>
    <App />
  </SWRConfig>,
);
