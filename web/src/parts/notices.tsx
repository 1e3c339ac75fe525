import { CircleAlert, type LucideIcon } from "lucide-react";
import { Component, type ReactNode } from "react";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="empty">
      <Icon size={28} strokeWidth={1.5} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Failure({ error }: { error: Error | undefined }) {
  if (!error) return null;
  return (
    <p className="failure" role="alert">
      <CircleAlert size={16} />
      <span>{error.message}</span>
    </p>
  );
}

export function Loading() {
  return <output className="loading">Loading…</output>;
}

/** What stands in for data that has not come. */
export function Absent({ error }: { error: Error | undefined }) {
  return error ? <Failure error={error} /> : <Loading />;
}

/** Keeps one view that cannot be drawn from blanking the whole app. */
export class Boundary extends Component<{ children: ReactNode; fallback?: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error: new Error(`This could not be shown (${error.message}). Reload the page to try again.`) };
  }

  override render() {
    const { error } = this.state;
    return error ? (this.props.fallback ?? <Failure error={error} />) : this.props.children;
  }
}
