import { createRoot } from "react-dom/client";
import { Customer } from "./customer.jsx";
import { Supervisor } from "./supervisor.jsx";

const token = location.hash.slice(1);
sessionStorage.chat ??= crypto.randomUUID();
addEventListener("hashchange", () => location.reload());

createRoot(document.getElementById("root")).render(
  token ? <Supervisor token={token} /> : <Customer id={sessionStorage.chat} />,
);
