import { ChevronLeft, ChevronRight } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import type { Paged } from "../../../src/server/views";
import { number } from "../format";

type Props = { page: Paged<unknown> & { total?: number }; offset: number; size: number; onMove(offset: number): void };

export function Pager({ page: { items, more, total }, offset, size, onMove }: Props) {
  // The last item of the last page can go, as when a lesson is forgotten.
  const back = useEffectEvent(() => offset > 0 && onMove(Math.max(0, offset - size)));
  useEffect(() => {
    if (items.length === 0) back();
  }, [items]);
  if (offset === 0 && !more) return null;
  return (
    <nav className="pager" aria-label="Pages">
      <span>
        {items.length > 0 && `${number(offset + 1)}–${number(offset + items.length)}`}
        {total !== undefined && ` of ${number(total)}`}
      </span>
      <button type="button" disabled={offset === 0} onClick={() => onMove(Math.max(0, offset - size))}>
        <ChevronLeft size={16} /> Previous
      </button>
      <button type="button" disabled={!more} onClick={() => onMove(offset + size)}>
        Next <ChevronRight size={16} />
      </button>
      {total !== undefined && (
        <button type="button" disabled={!more} onClick={() => onMove(Math.floor((total - 1) / size) * size)}>
          Last
        </button>
      )}
    </nav>
  );
}
