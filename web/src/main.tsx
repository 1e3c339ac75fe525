import { createRoot } from "react-dom/client";
import { takeToken } from "./api";
import { App } from "./app";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/run.css";
import "./styles/plans.css";

takeToken();
// A new address pasted into an open tab changes only the fragment.
addEventListener("hashchange", () => takeToken() && location.reload());

createRoot(document.getElementById("app") as HTMLElement).render(<App />);
