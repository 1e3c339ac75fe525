import { useEffect, useReducer } from "react";

/** Redraws every second while `ticking`. Work in flight makes no event, but its time grows. */
export function useClock(ticking: boolean): void {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    const timer = ticking ? setInterval(tick, 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
}
