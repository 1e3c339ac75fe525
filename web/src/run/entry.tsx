import { FileText } from "lucide-react";
import { useState } from "react";
import type { JournalEvent } from "../../../src/core/events";
import type { Row } from "../../../src/server/views";
import { query, useApi } from "../api";
import { pretty } from "../format";
import { Dialog } from "../parts/dialog";
import { Absent } from "../parts/notices";
import { Page, type Part, Parts, partOf } from "./page";

/** All that the journal holds on one row of the timeline. */
export function Entry({ path, row }: { path: string; row: Row }) {
  const [reading, setReading] = useState(false);
  const { data, error } = useApi<{ items: JournalEvent[] }>(`${path}/entries${query({ row: row.id })}`);
  if (!data) return <Absent error={error} />;
  const images = data.items
    .flatMap((event) => (event.type === "result" ? (event.media ?? []) : []))
    .filter(({ mediaType }) => /^image\/(png|jpeg|gif|webp)$/.test(mediaType));
  return (
    <div className="entry stack">
      <Parts parts={data.items.flatMap(partsOf)} />
      {images.map(({ mediaType, data }) => (
        <img key={data} src={`data:${mediaType};base64,${data}`} alt="From the call's result" />
      ))}
      <div className="buttons">
        {row.hasContext && (
          <button type="button" onClick={() => setReading(true)}>
            <FileText size={15} /> The page that the model saw
          </button>
        )}
        <span className="hint">
          {new Date(row.start).toLocaleString()} <span className="mono">{row.key}</span>
        </span>
      </div>
      {reading && (
        <Dialog wide title="The page that the model saw" onClose={() => setReading(false)}>
          <Page path={path} call={row.key ? { key: row.key } : { row: row.id }} />
        </Dialog>
      )}
    </div>
  );
}

function partsOf(event: JournalEvent): Part[] {
  const given = (parts: [string, Parameters<typeof pretty>[0]][]) =>
    parts.filter(([, value]) => value !== undefined).map(([label, value]): Part => [label, pretty(value)]);
  switch (event.type) {
    case "ask":
      return event.parts.map(partOf);
    case "intent":
      return given([
        ["Arguments", event.args],
        ["Asked for, before a person's edit", event.asked],
      ]);
    case "result":
      return given([
        ["Arguments", event.head?.args],
        ["Observation", event.value],
        [event.status === "refused" ? "Refusal" : "Error", event.error],
        ["Now holds", event.adds?.join("\n")],
        ["No longer holds", event.deletes?.join("\n")],
      ]);
    default: {
      const { type, at: _, ...rest } = event;
      return [[type, "text" in rest && rest.text ? rest.text : pretty(rest)]];
    }
  }
}
